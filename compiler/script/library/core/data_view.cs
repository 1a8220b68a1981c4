// Filtering and sorting a DataTable: DataView, and the language of Select and RowFilter.
namespace System.Data {
  class DataRowView {
    internal DataRowView(DataRow row) { Row = row; }

    DataRow Row { get; }
    object this[string property] { get => Row[property]; set => Row[property] = value; }
    object this[int ndx] { get => Row[ndx]; set => Row[ndx] = value; }
  }

  class DataView : IEnumerable<DataRowView> {
    private List<DataRow> rows;
    private string madeFor;

    DataView(DataTable table) { Table = table; }

    DataTable Table { get; }
    string RowFilter { get; set; } = "";
    string Sort { get; set; } = "";
    int Count => Rows.Count;
    DataRowView this[int recordIndex] => new DataRowView(Rows[recordIndex]);

    DataTable ToTable() => ToTable(false);

    DataTable ToTable(bool distinct, params string[] columnNames) {
      var result = new DataTable(Table.TableName);
      var columns = columnNames.Length == 0 ? Table.Columns.items : columnNames.Select(name => Table.Columns.Named(name)).ToList();
      var seen = new HashSet<string>();
      columns.ForEach(column => result.Columns.Add(column.Twin()));
      result.CaseSensitive = true;
      foreach (DataRow row in Rows) {
        object[] values = columns.Select(column => row[column]).ToArray();
        if (!distinct || seen.Add(result.KeyOf(values)))
          result.Rows.Add(values);
      }
      result.CaseSensitive = Table.CaseSensitive;
      return result;
    }

    DataTable ToTable(string tableName, bool distinct = false, params string[] columnNames) {
      DataTable result = ToTable(distinct, columnNames);
      result.TableName = tableName;
      return result;
    }

    private List<DataRow> Rows {
      get {
        string now = Table.version + "\0" + Table.CaseSensitive + RowFilter + "\0" + Sort;
        if (now != madeFor)
          rows = RowQuery.Run(Table, RowFilter, Sort);
        madeFor = now;
        return rows;
      }
    }

    internal bool Next(ref object cursor, ref DataRowView item) {
      var left = (Queue<DataRow>)(cursor = cursor ?? new Queue<DataRow>(Rows));
      item = left.Count > 0 ? new DataRowView(left.Dequeue()) : null;
      return item != null;
    }
  }

  // Parses an expression into a function of a row. As in SQL, DBNull is the unknown truth value.
  internal class RowQuery {
    private const string Token = @"'(?:[^']|'')*'|\[(?:\\.|[^\]])*\]|`[^`]*`|#[^#]*#|\d*\.?\d+(?:[eE][-+]?\d+)?|\w+|<>|<=|>=|\S";
    private DataTable table;
    private Queue<string> tokens;

    private RowQuery(DataTable table, string text) {
      this.table = table;
      tokens = new Queue<string>(Regex.Matches(text ?? "", Token).Select(match => match.Value));
    }

    internal static List<DataRow> Run(DataTable table, string filter, string sort) {
      var query = new RowQuery(table, filter);
      List<DataRow> rows = table.Live;
      if (query.tokens.Count > 0) {
        Func<DataRow, object> test = query.Either();
        query.Expect("");
        rows = rows.FindAll(row => true.Equals(test(row)));
      }
      return new RowQuery(table, sort).Sorted(rows);
    }

    internal static object Aggregate(DataTable table, string expression, DataRow[] rows) {
      var query = new RowQuery(table, expression);
      string function = query.Advance().ToUpperInvariant();
      query.Expect("(");
      object result = query.Aggregate(function, rows);
      query.Expect("");
      return result;
    }

    // After the opening bracket.
    private object Aggregate(string function, IEnumerable<DataRow> rows) {
      if (!IsAggregate(function))
        throw new EvaluateException("The expression contains undefined function call " + function + "().");
      DataColumn column = Column(Advance());
      Expect(")");
      List<object> values = rows.Select(row => row[column]).Where(value => !(value is DBNull)).ToList();
      if (function == "COUNT")
        return values.Count;
      if (function == "VAR" || function == "STDEV")
        return Spread(values.Select(value => Convert.ToDouble(value)).ToList(), function == "STDEV");
      if (values.Count == 0)
        return DBNull.Value;
      if (function == "MIN" || function == "MAX")
        return values.Aggregate((best, value) => Compare(value, best) < 0 == (function == "MIN") ? value : best);
      object sum = values.Aggregate((total, value) => Calculate(total, '+', value));
      if (function == "SUM")
        return IsWhole(sum) ? (object)Convert.ToInt64(sum) : sum;
      return column.Fit(IsWhole(sum) ? (object)(Convert.ToInt64(sum) / values.Count) : Calculate(sum, '/', values.Count));
    }

    private static bool IsAggregate(string function) => "|COUNT|MIN|MAX|SUM|AVG|VAR|STDEV|".Contains("|" + function + "|");

    private static object Spread(List<double> values, bool asDeviation) {
      if (values.Count < 2)
        return DBNull.Value;
      double sum = values.Sum(), count = values.Count;
      double variance = Math.Max(count * values.Sum(value => value * value) - sum * sum, 0) / (count * (count - 1));
      return asDeviation ? Math.Sqrt(variance) : variance;
    }

    private static object Substring(object text, int start, int length) {
      if (start < 1 || length < 0)
        throw new ArgumentOutOfRangeException(start < 1 ? "index" : "length");
      if (length == 0)
        return "";
      if (text is DBNull || start > ((string)text).Length + 1)
        return DBNull.Value;
      return ((string)text).Substring(start - 1, Math.Min(length, ((string)text).Length - start + 1));
    }

    private List<DataRow> Sorted(List<DataRow> rows) {
      if (tokens.Count == 0)
        return rows;
      DataColumn column = Column(Advance());
      int sign = !Take("ASC") && Take("DESC") ? -1 : 1;
      if (tokens.Count > 0)
        Expect(",");
      return Sorted(rows).OrderBy(row => row[column], Comparer<object>.Create((left, right) => sign * Compare(left, right))).ToList();
    }

    private string Advance() => tokens.Count > 0 ? tokens.Dequeue() : throw new SyntaxErrorException("Syntax error: Missing operand.");
    private bool Sees(string word) => (tokens.Count > 0 ? tokens.Peek().ToUpperInvariant() : "") == word;
    private bool Take(string word) => Sees(word) && (word == "" || Advance() != null);

    private void Expect(string word) {
      if (!Take(word))
        throw new SyntaxErrorException("Syntax error: Expected " + (word == "" ? "the end of the expression." : "'" + word + "'."));
    }

    private DataColumn Column(string token) {
      string name = token[0] == '[' || token[0] == '`' ? token.Substring(1, token.Length - 2).Replace("\\]", "]") : token;
      return table.Columns[name] ?? throw new EvaluateException("Cannot find column [" + name + "].");
    }

    private Func<DataRow, object> Either() {
      Func<DataRow, object> left = Both();
      return Take("OR") ? Joined(left, Either(), true) : left;
    }

    private Func<DataRow, object> Both() {
      Func<DataRow, object> left = Negation();
      return Take("AND") ? Joined(left, Both(), false) : left;
    }

    private static Func<DataRow, object> Joined(Func<DataRow, object> left, Func<DataRow, object> right, bool deciding) => row => {
      object first = left(row);
      if (deciding.Equals(first))
        return first;
      object second = right(row);
      return deciding.Equals(second) || !(first is DBNull) ? second : first;
    };

    private static Func<DataRow, object> Unless(bool negates, Func<DataRow, object> test) => row => {
      object truth = test(row);
      return truth is DBNull ? truth : (object)((bool)truth != negates);
    };

    private static Func<DataRow, object> Strict(Func<DataRow, object> left, Func<DataRow, object> right, Func<object, object, object> work) => row => {
      object first = left(row), second = right(row);
      return first is DBNull ? first : second is DBNull ? second : work(first, second);
    };

    private Func<DataRow, object> Negation() => Take("NOT") ? Unless(true, Negation()) : Comparison();

    private Func<DataRow, object> Comparison() {
      Func<DataRow, object> left = Terms("+-");
      bool isNullTest = Take("IS"), negates = Take("NOT");
      if (isNullTest) {
        Expect("NULL");
        return Unless(negates, row => left(row) is DBNull);
      }
      if (Take("LIKE"))
        return Unless(negates, Strict(left, Terms("+-"), (text, pattern) => IsLike((string)text, (string)pattern)));
      if (Take("IN")) {
        Expect("(");
        Func<DataRow, object> test = row => false;
        do
          test = Joined(test, Strict(left, Terms("+-"), (a, b) => Compare(a, b) == 0), true);
        while (Take(","));
        Expect(")");
        return Unless(negates, test);
      }
      foreach (string sign in new[] { "=", "<>", "<", "<=", ">", ">=" })
        if (Take(sign))
          return Strict(left, Terms("+-"), (a, b) => sign.IndexOf("<=>"[Math.Sign(Compare(a, b)) + 1]) >= 0);
      return left;
    }

    private Func<DataRow, object> Terms(string signs) {
      Func<DataRow, object> left = signs == "+-" ? Terms("*/%") : Operand();
      while (tokens.Count > 0 && signs.IndexOf(tokens.Peek()[0]) >= 0)
        left = Operation(left, Advance()[0], signs == "+-" ? Terms("*/%") : Operand());
      return left;
    }

    private static Func<DataRow, object> Operation(Func<DataRow, object> left, char sign, Func<DataRow, object> right) =>
        Strict(left, right, (a, b) => Calculate(a, sign, b));

    private static Func<DataRow, object> Constant(object value) => row => value;

    private Func<DataRow, object> Operand() {
      string token = Advance(), inner = token.Length > 1 ? token.Substring(1, token.Length - 2) : "";
      IFormatProvider invariant = CultureInfo.InvariantCulture;
      switch (token.ToUpperInvariant()) {
        case "-": return Operation(Constant(0), '-', Operand());
        case "TRUE": return Constant(true);
        case "FALSE": return Constant(false);
        case "NULL": return Constant(DBNull.Value);
        case "(":
          Func<DataRow, object> bracketed = Either();
          Expect(")");
          return bracketed;
      }
      if (token[0] == '\'')
        return Constant(inner.Replace("''", "'"));
      if (token[0] == '#')
        return Constant(DateTime.Parse(inner, invariant));
      if (char.IsDigit(token[0]) || token[0] == '.')
        return Constant(long.TryParse(token, out long whole) ? (object)whole : (object)decimal.Parse(token, NumberStyles.Float, invariant));
      if (Take("("))
        return Call(token.ToUpperInvariant());
      DataColumn column = Column(token);
      return row => row[column];
    }

    private Func<DataRow, object> Call(string name) {
      if (IsAggregate(name))
        return Constant(Aggregate(name, table.Live));
      var arguments = new List<Func<DataRow, object>>();
      do
        arguments.Add(Either());
      while (Take(","));
      Expect(")");
      Func<DataRow, object> first = arguments[0];
      switch (name + arguments.Count) {
        case "LEN1": return Strict(first, first, (text, same) => ((string)text).Length);
        case "TRIM1": return Strict(first, first, (text, same) => ((string)text).Trim());
        case "ISNULL2": return row => first(row) is DBNull ? arguments[1](row) : first(row);
        case "IIF3": return row => arguments[true.Equals(first(row)) ? 1 : 2](row);
        case "SUBSTRING3": return row => Substring(first(row), Convert.ToInt32(arguments[1](row)), Convert.ToInt32(arguments[2](row)));
        case "CONVERT2": return Strict(first, arguments[1], (value, type) => new DataColumn("", Type.GetType((string)type)).Fit(value));
      }
      throw new EvaluateException("The expression contains undefined function call " + name + "().");
    }

    private static bool IsWhole(object value) => Type.GetTypeCode(value.GetType()) >= TypeCode.SByte && Type.GetTypeCode(value.GetType()) <= TypeCode.UInt64;
    private static bool IsReal(object value) => value is double || value is float;

    private static object Calculate(object left, char sign, object right) {
      if (sign == '+' && (left is string || right is string))
        return left.ToString() + right;
      if (IsReal(left) || IsReal(right) || (sign == '/' && IsWhole(left) && IsWhole(right)))
        return Apply(Convert.ToDouble(left), sign, Convert.ToDouble(right));
      if (IsWhole(left) && IsWhole(right))
        return Apply(Convert.ToInt64(left), sign, Convert.ToInt64(right));
      return Apply(Convert.ToDecimal(left), sign, Convert.ToDecimal(right));
    }

    private static T Apply<T>(T left, char sign, T right) =>
        checked(sign == '+' ? left + right : sign == '-' ? left - right : sign == '*' ? left * right : sign == '/' ? left / right : left % right);

    private int Compare(object left, object right) {
      if (left is DBNull || right is DBNull)
        return (left is DBNull ? 0 : 1) - (right is DBNull ? 0 : 1);
      if (left is string && right is string)
        return string.Compare(((string)left).TrimEnd(' '), ((string)right).TrimEnd(' '), !table.CaseSensitive);
      if (left is DateTime || right is DateTime)
        return Convert.ToDateTime(left).CompareTo(Convert.ToDateTime(right));
      if (left is bool || right is bool)
        return Convert.ToBoolean(left).CompareTo(Convert.ToBoolean(right));
      if (left is Guid || right is Guid)
        return new Guid(left.ToString()).CompareTo(new Guid(right.ToString()));
      if (IsReal(left) || IsReal(right))
        return Convert.ToDouble(left).CompareTo(Convert.ToDouble(right));
      return left is TimeSpan span ? span.CompareTo((TimeSpan)right) : Convert.ToDecimal(left).CompareTo(Convert.ToDecimal(right));
    }

    private bool IsLike(string text, string pattern) {
      string translated = Regex.Replace(pattern, @"\[(.)\]|(.)",
          match => match.Value == "*" || match.Value == "%" ? ".*" : Regex.Escape(match.Result("$1$2")));
      return Regex.IsMatch(text.TrimEnd(' '), "^" + translated + "\\z", RegexOptions.Singleline | (table.CaseSensitive ? RegexOptions.None : RegexOptions.IgnoreCase));
    }
  }
}
