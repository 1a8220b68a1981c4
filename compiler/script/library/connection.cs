// What a connection manager gives a script, by its kind.
namespace Microsoft.SqlServer.Dts.Runtime {
  partial class ConnectionManager {
    object AcquireConnection(object txn) {
      if (CreationName.EndsWith("FILE"))
        return Target ?? ConnectionString;
      if (CreationName == "HTTP")
        return this;
      return CreationName == "SMTP" ? ConnectionString : (object)NewConnection().OpenManager(this);
    }

    void ReleaseConnection(object connection) => (connection as DbConnection)?.Close();

    DtsProperties Properties => new DtsProperties { manager = this };

    // What --conn gives for it, or null.
    private string Target => extern connection_given_target;

    private DbConnection NewConnection() {
      var parts = new DbConnectionStringBuilder { ConnectionString = this.ConnectionString };
      if (parts.ContainsKey("Provider"))
        return new OleDbConnection();
      return parts.ContainsKey("Dsn") || parts.ContainsKey("Driver") ? (DbConnection)new OdbcConnection() : (DbConnection)new SqlConnection();
    }
  }

  class DtsProperties {
    internal ConnectionManager manager;

    DtsProperty this[string name] {
      get {
        Support.RequireAmong(name, "Name|ConnectionString|ServerURL|ServerName|ExcelFilePath|InitialCatalog|UserName|Password|SmtpServer",
            "connection manager's property");
        return new DtsProperty { manager = manager, Name = name };
      }
    }
  }

  // The connection string, or one of its parts.
  class DtsProperty {
    internal ConnectionManager manager;

    string Name { get; internal set; }

    object GetValue(object o) {
      if (Is("Name") || IsWhole)
        return IsWhole ? manager.ConnectionString : manager.Name;
      return new SqlConnectionStringBuilder(manager.ConnectionString).Text(Key);
    }

    void SetValue(object o, object value) {
      if (Is("Name"))
        Support.Refuse("renaming a connection manager");
      if (IsWhole) {
        manager.ConnectionString = value.ToString();
        return;
      }
      var parts = new SqlConnectionStringBuilder(manager.ConnectionString);
      parts[Key] = value;
      manager.ConnectionString = parts.ConnectionString;
    }

    private bool Is(string name) => Name.Equals(name, StringComparison.OrdinalIgnoreCase);
    private bool IsWhole => Is("ConnectionString") || Is("ServerURL");

    private string Key =>
        Is("ServerName") || Is("ExcelFilePath") ? "Data Source" : Is("InitialCatalog") ? "Initial Catalog" : Is("UserName") ? "User ID" : Name;
  }

  class HttpClientConnection {
    HttpClientConnection(object connection) { ServerURL = ((ConnectionManager)connection).ConnectionString; }

    string ServerURL { get; set; }
    byte[] DownloadData() => new WebClient().DownloadData(ServerURL);
    void DownloadFile(string FileName, bool OverwriteDest) => My.Computer.Network.DownloadFile(ServerURL, FileName, overwrite: OverwriteDest);
  }
}
