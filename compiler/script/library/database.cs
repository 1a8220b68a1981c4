// What the three ADO.NET providers share. Connections lead wherever the run's options route them.
namespace System.Data {
  enum ConnectionState { Closed = 0, Open = 1, Connecting = 2, Executing = 4, Fetching = 8, Broken = 16 }
  enum CommandType { Text = 1, StoredProcedure = 4, TableDirect = 512 }
  enum ParameterDirection { Input = 1, Output = 2, InputOutput = 3, ReturnValue = 6 }
  [Flags] enum CommandBehavior { Default = 0, SingleResult = 1, SingleRow = 8, SequentialAccess = 16, CloseConnection = 32 }
  enum IsolationLevel { ReadUncommitted = 256, ReadCommitted = 4096, RepeatableRead = 65536, Serializable = 1048576, Snapshot = 16777216 }

  enum DbType {
    AnsiString, Binary, Byte, Boolean, Currency, Date, DateTime, Decimal, Double, Guid, Int16, Int32, Int64, Object,
    Single = 15, String, Time, AnsiStringFixedLength = 22, StringFixedLength, Xml = 25, DateTime2
  }

  enum SqlDbType {
    BigInt, Binary, Bit, Char, DateTime, Decimal, Float, Image, Int, Money, NChar, NText, NVarChar, Real, UniqueIdentifier,
    SmallDateTime, SmallInt, SmallMoney, Text, Timestamp, TinyInt, VarBinary, VarChar, Variant, Xml = 25, Date = 31, Time, DateTime2
  }

  interface IDbConnection : IDisposable {
    string ConnectionString { get; set; }
    ConnectionState State { get; }
    void Open();
    void Close();
  }
}

namespace System.Data.Common {
  // Numbered as in runtime/dotnet/session.c.
  internal enum Provider { Sql, OleDb, Odbc }

  // A parameter as the runtime takes it. `model` is a value of the type that an output is to have.
  internal class Binding {
    internal string name;
    internal ParameterDirection direction;
    internal object value, model;
    internal int scale;
  }

  // A place for one database session at a time. It lasts until the script's task ends.
  internal class Session {
    internal Session() => extern session_new;
    internal void Open(Provider provider, string connectionString) => extern session_open;
    internal void OpenOleDb(string connectionString) => extern session_open_ole_db;
    internal void Join(Provider provider, ConnectionManager manager) => extern session_join;
    internal void Close() => extern session_close;
    internal StoredRows Execute(string sql, Binding[] bindings, int timeout, bool wantsRows, out int changed) => extern session_execute;
    internal string Quoted(string name) => extern session_quoted;

    // `values` holds the rows end to end.
    internal void Load(string table, string[] columns, object[] values, SqlBulkCopyOptions options, int timeout) => extern session_load;
  }

  abstract class DbConnection : IDbConnection {
    // One for each running script, so it also tells whether `session` is of this script's task.
    private static Stack<Session> idle;
    private Stack<Session> pool;
    private Session session;
    private string text = "";
    internal Provider provider;

    // Only a connection string of the script's own needs every engine linked in.
    private Action<Session> open;

    string ConnectionString {
      get => text;
      set {
        if (State == ConnectionState.Open)
          throw new InvalidOperationException("Not allowed to change the 'ConnectionString' property while the connection is open.");
        text = value ?? "";
        open = session => OpenOwn(session);
      }
    }

    ConnectionState State => session == null ? ConnectionState.Closed : ConnectionState.Open;
    string Database => new SqlConnectionStringBuilder(text).InitialCatalog;
    int ConnectionTimeout => new SqlConnectionStringBuilder(text).ConnectTimeout;
    string DataSource => new SqlConnectionStringBuilder(text).DataSource;

    void Open() {
      if (session != null)
        throw new InvalidOperationException("The connection was not closed. The connection's current state is open.");
      if (text == "")
        throw new InvalidOperationException("The ConnectionString property has not been initialized.");
      pool = idle = idle ?? new Stack<Session>();
      if (pool.Count == 0)
        pool.Push(new Session());
      open(pool.Peek());
      session = pool.Pop();
    }

    void Dispose() => Close();
    void Close() {
      if (session != null && pool == idle) {
        session.Close();
        pool.Push(session);
      }
      session = null;
    }

    void ChangeDatabase(string database) => Run("USE " + Use("ChangeDatabase").Quoted(database));
    DbCommand CreateCommand() => NewCommand();
    DbTransaction BeginTransaction() => Begin(new DbTransaction());

    DataTable GetSchema(string collectionName, string[] restrictionValues = null) {
      Support.RequireAmong(collectionName, "Tables", "GetSchema collection");
      return Tables(restrictionValues?.Cast<object>().ToArray());
    }

    internal DataTable Tables(object[] restrictions) {
      var tables = new DataTable("Tables");
      tables.Take(StoredGrid.Of(Use("GetSchema").Execute("SELECT * FROM INFORMATION_SCHEMA.TABLES", new Binding[0], 0, true, out int changed)), 0);
      foreach (DataRow row in tables.Rows)
        if (provider == Provider.OleDb && (string)row["TABLE_TYPE"] == "BASE TABLE")
          row["TABLE_TYPE"] = "TABLE";
      for (int i = 0; restrictions != null && i < restrictions.Length; i++)
        if (restrictions[i] != null)
          tables.Rows.items.RemoveAll(row => !string.Equals(row[i].ToString(), restrictions[i].ToString(), StringComparison.OrdinalIgnoreCase));
      return tables;
    }

    internal abstract DbCommand NewCommand();
    internal virtual void OpenOwn(Session session) => session.Open(provider, text);

    internal DbConnection OpenManager(ConnectionManager manager) {
      text = manager.ConnectionString;
      open = session => session.Join(provider, manager);
      Open();
      return this;
    }

    internal void Run(string sql) { Use("This operation").Execute(sql, new Binding[0], 0, false, out int changed); }

    internal T Begin<T>(T transaction) {
      Run("BEGIN TRANSACTION");
      transaction.connection = this;
      return transaction;
    }

    // A connection that another task left in a variable is opened again.
    internal Session Use(string operation) {
      if (session == null)
        throw new InvalidOperationException(operation + " requires an open and available Connection. The connection's current state is closed.");
      if (pool != idle) {
        Close();
        Open();
      }
      return session;
    }

    // Runs `work` with the connection open, and leaves it as it was.
    internal void WhileOpen(Action work) {
      bool wasClosed = session == null;
      if (wasClosed)
        Open();
      try {
        work();
      } finally {
        if (wasClosed)
          Close();
      }
    }
  }

  class DbTransaction : IDisposable {
    internal DbConnection connection;

    void Commit() => End("COMMIT");
    void Rollback() => End("ROLLBACK");

    void Dispose() {
      if (connection != null && connection.State == ConnectionState.Open)
        Rollback();
    }

    private void End(string sql) {
      DbConnection ending = connection ?? throw new InvalidOperationException("This transaction has completed; it is no longer usable.");
      connection = null;
      ending.Run(sql);
    }
  }

  class DbParameter {
    private DbType? type;

    string ParameterName { get; set; } = "";
    object Value { get; set; }
    ParameterDirection Direction { get; set; } = ParameterDirection.Input;
    int Size { get; set; }
    byte Precision { get; set; }
    byte Scale { get; set; }
    bool IsNullable { get; set; }
    DbType DbType { get => type ?? DbType.String; set => type = value; }
    override string ToString() => ParameterName;

    internal string MarkedName => ParameterName.StartsWith("@") ? ParameterName : "@" + ParameterName;

    internal Binding Bind(bool isNamed) {
      bool sends = Direction == ParameterDirection.Input || Direction == ParameterDirection.InputOutput;
      object model = Model(), value = sends ? new DataColumn(ParameterName, type == null || type == DbType.Object ? typeof(object) : model.GetType()).Fit(Value) : DBNull.Value;
      if (type == DbType.Date && value is DateTime time)
        value = time.Date;
      if (Size > 0 && value is string text && text.Length > Size)
        value = text.Substring(0, Size);
      return new Binding { name = isNamed ? MarkedName : null, direction = Direction, value = value, model = model, scale = type == DbType.Currency ? 4 : Scale };
    }

    private object Model() {
      if (type == null && Value != null && !(Value is DBNull))
        return Value;
      switch (type ?? (Direction == ParameterDirection.ReturnValue ? DbType.Int32 : DbType.String)) {
        case DbType.Binary: return new byte[0];
        case DbType.Byte: return (byte)0;
        case DbType.Boolean: return false;
        case DbType.Currency: case DbType.Decimal: return 0m;
        case DbType.Date: case DbType.DateTime: case DbType.DateTime2: return DateTime.MaxValue;
        case DbType.Double: return 0d;
        case DbType.Guid: return Guid.Empty;
        case DbType.Int16: return (short)0;
        case DbType.Int32: return 0;
        case DbType.Int64: return 0L;
        case DbType.Single: return 0f;
        case DbType.Time: return TimeSpan.Zero;
        default: return "";
      }
    }

    // The three providers' names for types differ little.
    internal void SetType(string name) {
      switch (name) {
        case "Binary": case "VarBinary": case "LongVarBinary": case "Image": case "Timestamp": type = DbType.Binary; break;
        case "TinyInt": case "UnsignedTinyInt": type = DbType.Byte; break;
        case "Bit": case "Boolean": type = DbType.Boolean; break;
        case "Money": case "SmallMoney": case "Currency": type = DbType.Currency; break;
        case "Decimal": case "Numeric": type = DbType.Decimal; break;
        case "Date": case "DBDate": type = DbType.Date; break;
        case "DateTime": case "DateTime2": case "SmallDateTime": case "DBTimeStamp": type = DbType.DateTime; break;
        case "Float": case "Double": type = DbType.Double; break;
        case "Real": case "Single": type = DbType.Single; break;
        case "UniqueIdentifier": case "Guid": type = DbType.Guid; break;
        case "SmallInt": type = DbType.Int16; break;
        case "Int": case "Integer": type = DbType.Int32; break;
        case "BigInt": type = DbType.Int64; break;
        case "Time": case "DBTime": type = DbType.Time; break;
        case "Variant": type = DbType.Object; break;
        default: type = DbType.String; break;
      }
    }
  }

  class DbParameterCollection : ListView<DbParameter> {
    DbParameter this[string parameterName] => Named(parameterName);
    DbParameter this[int index] => items[index];
    bool Contains(string value) => IndexOf(value) >= 0;
    int IndexOf(string parameterName) => Names.Find(items, parameter => parameter.ParameterName, parameterName);
    void Add(DbParameter value) => items.Add(value);
    void Remove(DbParameter value) { items.Remove(value); }
    void RemoveAt(int index) => items.RemoveAt(index);
    void RemoveAt(string parameterName) => Remove(Named(parameterName));
    void Clear() => items.Clear();

    internal DbParameter Named(string name) => Contains(name) ? items[IndexOf(name)]
        : throw new IndexOutOfRangeException("A parameter with ParameterName '" + name + "' is not contained by this collection.");
  }

  class ProviderParameters<TParameter, TType> : DbParameterCollection {
    new TParameter this[string parameterName] => (TParameter)Named(parameterName);
    new TParameter this[int index] => (TParameter)items[index];
    TParameter Add(string parameterName, TType type, int size = 0) => Add(new TParameter(parameterName, type, size));
    TParameter Add(string parameterName, object value) => AddWithValue(parameterName, value);
    TParameter AddWithValue(string parameterName, object value) => Add(new TParameter(parameterName, value));

    TParameter Add(TParameter value) {
      items.Add(value);
      return value;
    }

    void AddRange(TParameter[] values) {
      foreach (TParameter value in values)
        Add(value);
    }
  }

  abstract class DbCommand : IDisposable {
    internal DbConnection connection;
    internal DbParameterCollection parameters;

    string CommandText { get; set; } = "";
    CommandType CommandType { get; set; } = CommandType.Text;
    int CommandTimeout { get; set; } = 30;
    DbTransaction Transaction { get; set; }
    DbConnection Connection { get => connection; set => connection = value; }
    DbParameterCollection Parameters => parameters;
    DbParameter CreateParameter() => NewParameter();

    // Drivers keep their own cache of statements.
    void Prepare() { Use("Prepare"); }
    void Dispose() {}

    int ExecuteNonQuery() {
      Execute("ExecuteNonQuery", false, out int changed);
      return changed;
    }

    object ExecuteScalar() {
      Grid grid = Execute("ExecuteScalar", true, out int changed);
      return grid != null && grid.RowCount > 0 ? grid.Cell(0, 0) : null;
    }

    DbDataReader ExecuteReader(CommandBehavior behavior = CommandBehavior.Default) => Read(new DbDataReader(), behavior);

    internal abstract DbParameter NewParameter();

    internal T Read<T>(T reader, CommandBehavior behavior) {
      reader.grid = Execute("ExecuteReader", true, out int changed);
      reader.RecordsAffected = changed;
      if ((behavior & CommandBehavior.CloseConnection) != 0)
        reader.whenClosed = () => connection.Close();
      return reader;
    }

    internal Grid Execute(string operation, bool wantsRows, out int changed) {
      Session session = Use(operation);
      bool isNamed = connection.provider == Provider.Sql, isCall = CommandType == CommandType.StoredProcedure;
      // A parameter without a value is not sent, so a procedure uses its default.
      List<DbParameter> sent = parameters.items.FindAll(parameter => !isNamed || parameter.Value != null || parameter.Direction != ParameterDirection.Input);
      Binding[] bindings = sent.Select(parameter => parameter.Bind(isNamed)).ToArray();
      string sql = isCall ? Call(session, bindings) : CommandType == CommandType.TableDirect ? "SELECT * FROM " + session.Quoted(CommandText) : CommandText;
      StoredRows rows = session.Execute(sql, bindings, CommandTimeout, wantsRows, out changed);
      for (int i = 0; i < sent.Count; i++)
        if (sent[i].Direction != ParameterDirection.Input)
          sent[i].Value = bindings[i].value;
      return StoredGrid.Of(rows);
    }

    private Session Use(string operation) =>
        (connection ?? throw new InvalidOperationException(operation + ": Connection property has not been initialized.")).Use(operation);

    private string Call(Session session, Binding[] bindings) {
      string result = "";
      var arguments = new List<string>();
      foreach (Binding binding in bindings) {
        if (binding.name != null && !binding.name.All(c => char.IsLetterOrDigit(c) || "@_#$".IndexOf(c) >= 0))
          throw new ArgumentException("'" + binding.name + "' is not the name of a parameter.");
        if (binding.direction == ParameterDirection.ReturnValue)
          result = (binding.name ?? "?") + " = ";
        else
          arguments.Add((binding.name == null ? "?" : binding.name + " = " + binding.name) + (binding.direction == ParameterDirection.Input ? "" : " OUTPUT"));
      }
      return "EXEC " + result + session.Quoted(CommandText.Trim()) + " " + string.Join(", ", arguments);
    }
  }

  abstract class ProviderCommand<TConnection, TParameter, TParameters, TReader> : DbCommand {
    internal ProviderCommand(string text, TConnection connection, DbTransaction transaction) {
      CommandText = text ?? "";
      Transaction = transaction;
      this.connection = connection;
      parameters = new TParameters();
    }

    new TConnection Connection { get => (TConnection)connection; set => connection = value; }
    new TParameters Parameters => (TParameters)parameters;
    new TParameter CreateParameter() => new TParameter();
    new TReader ExecuteReader(CommandBehavior behavior = CommandBehavior.Default) => Read(new TReader(), behavior);
    internal override DbParameter NewParameter() => new TParameter();
  }

  abstract class ProviderConnection<TCommand, TTransaction> : DbConnection {
    internal ProviderConnection(Provider provider) { this.provider = provider; }

    new TCommand CreateCommand() => new TCommand { connection = this };
    new TTransaction BeginTransaction() => Begin(new TTransaction());
    internal override DbCommand NewCommand() => CreateCommand();

    TTransaction BeginTransaction(IsolationLevel iso) {
      Run("SET TRANSACTION ISOLATION LEVEL " + iso.ToString().Replace("Read", " Read ").Trim().ToUpperInvariant());
      return BeginTransaction();
    }
  }

  abstract class DbDataAdapter : IDisposable {
    internal DbCommand command;

    int Fill(DataTable dataTable) => dataTable.Take(Select(), 0);
    int Fill(DataSet dataSet, string srcTable = "Table") => dataSet.Take(Select(), srcTable);
    void Dispose() {}

    private Grid Select() {
      if (command == null || command.connection == null)
        throw new InvalidOperationException("The SelectCommand property has not been initialized before calling 'Fill'.");
      Grid grid = null;
      command.connection.WhileOpen(() => { grid = command.Execute("Fill", true, out int changed); });
      return grid;
    }
  }

  class DbConnectionStringBuilder {
    private List<string> keys = new List<string>(), values = new List<string>();

    string ConnectionString {
      get => string.Join(";", keys.Select((key, i) => key + "=" + Quoted(values[i])));
      set {
        Clear();
        string[] parts = Split(value ?? "");
        for (int i = 0; i < parts.Length; i += 2)
          this[parts[i]] = parts[i + 1];
      }
    }

    object this[string keyword] {
      get => ContainsKey(keyword) ? values[Find(keyword)] : throw new ArgumentException("Keyword not supported: '" + keyword + "'.");
      set {
        if (value == null) {
          Remove(keyword);
        } else if (ContainsKey(keyword)) {
          values[Find(keyword)] = value.ToString();
        } else {
          keys.Add(Spelling(keyword));
          values.Add(value.ToString());
        }
      }
    }

    int Count => keys.Count;
    bool ContainsKey(string keyword) => Find(keyword) >= 0;
    void Add(string keyword, object value) { this[keyword] = value; }
    override string ToString() => ConnectionString;

    bool TryGetValue(string keyword, out object value) {
      value = ContainsKey(keyword) ? this[keyword] : null;
      return value != null;
    }

    bool Remove(string keyword) {
      int at = Find(keyword);
      if (at >= 0) {
        keys.RemoveAt(at);
        values.RemoveAt(at);
      }
      return at >= 0;
    }

    void Clear() {
      keys.Clear();
      values.Clear();
    }

    internal virtual string Spelling(string keyword) => keyword;
    internal string Text(string keyword, string absent = "") => ContainsKey(keyword) ? (string)this[keyword] : absent;
    internal bool Flag(string keyword) => new[] { "true", "yes", "sspi" }.Contains(Text(keyword).ToLowerInvariant());

    private int Find(string keyword) => Names.Find(keys, key => key, Spelling(keyword));

    // Keys and values by turns.
    private static string[] Split(string text) => extern connection_string_split;

    private static string Quoted(string value) =>
        value == value.Trim() && value.IndexOfAny(new[] { ';', '\'', '"', '=' }) < 0 ? value : "\"" + value.Replace("\"", "\"\"") + "\"";
  }
}
