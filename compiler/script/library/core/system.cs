// Object, Type, Enum, delegates, Nullable, Exception, and what the compiler itself calls.

namespace System {
  struct Void {}

  class Object {
    Object() => extern new_object;
    string ToString() => extern text_of;
    bool Equals(object other) => extern equals(typeof(object));
    int GetHashCode() => extern hash(typeof(object));
    Type GetType() => extern type_of;
    static bool Equals(object left, object right) => extern equals(typeof(object));
    static bool ReferenceEquals(object left, object right) => extern same;
  }

  class DBNull { static DBNull Value => extern dbnull; }

  enum TypeCode {
    Empty, Object, DBNull, Boolean, Char, SByte, Byte, Int16, UInt16, Int32, UInt32, Int64, UInt64,
    Single, Double, Decimal, DateTime, String = 18
  }

  class Type {
    string FullName => extern type_name;
    string Name => FullName.Substring(FullName.LastIndexOfAny(new[] {'.', '+'}) + 1);
    bool IsArray => extern type_is_array;
    override string ToString() => extern type_name;
    override bool Equals(object other) => other is Type type && type.FullName == FullName;
    override int GetHashCode() => FullName.GetHashCode();
    static bool operator ==(Type left, Type right) => object.Equals(left, right);
    static bool operator !=(Type left, Type right) => !object.Equals(left, right);
    static TypeCode GetTypeCode(Type type) => extern type_code;
    internal static Type WithCode(int code) => extern type_with_code;
    static Type GetType(string name) {
      for (int code = 1; code <= (int)TypeCode.String; code++)
        if (WithCode(code)?.FullName == name) return WithCode(code);
      return name == "System.Guid" ? typeof(Guid) : name == "System.Byte[]" ? typeof(byte[])
           : name == "System.TimeSpan" ? typeof(TimeSpan) : null;
    }
    internal int NameCount => extern enum_count;
    internal string NameAt(int index) => extern enum_name;
    internal long ValueAt(int index) => extern enum_value;
    internal object Box(long value) => extern enum_box;
  }

  class Enum : IComparable {
    string ToString(string format) => Support.Format<object>(this, format, null);
    bool HasFlag(Enum flag) => (Convert.ToInt64(this) & Convert.ToInt64(flag)) == Convert.ToInt64(flag);
    static string[] GetNames(Type type) => Enumerable.Range(0, type.NameCount).Select(i => type.NameAt(i)).ToArray();
    static Array GetValues(Type type) => Enumerable.Range(0, type.NameCount).Select(i => type.Box(type.ValueAt(i))).ToArray();
    static string GetName(Type type, object value) => IsDefined(type, value) ? ToObject(type, value).ToString() : null;
    static object ToObject(Type type, object value) => type.Box(Convert.ToInt64(value));
    static bool IsDefined(Type type, object value) => Enumerable.Range(0, type.NameCount).Any(
        i => value is string name ? type.NameAt(i) == name : type.ValueAt(i) == Convert.ToInt64(value));
    static object Parse(Type type, string text, bool ignoreCase = false) =>
        Find(type, text, ignoreCase) ?? throw new ArgumentException("Requested value '" + text + "' was not found.");
    static bool TryParse<T>(string text, out T result) => TryParse(text, false, out result);
    static bool TryParse<T>(string text, bool ignoreCase, out T result) {
      object found = text == null ? null : Find(typeof(T), text, ignoreCase);
      result = found == null ? default(T) : (T)found;
      return found != null;
    }
    internal static object Find(Type type, string text, bool ignoreCase) {
      if (long.TryParse(text, out long bits)) return type.Box(bits);
      foreach (string part in text.Split(',')) {
        int i = 0;
        while (i < type.NameCount && string.Compare(type.NameAt(i), part.Trim(), ignoreCase) != 0) i++;
        if (i == type.NameCount) return null;
        bits |= type.ValueAt(i);
      }
      return type.Box(bits);
    }
  }

  struct Nullable<T> {
    bool HasValue => this != null;
    T Value => (T)this;
    T GetValueOrDefault() => this ?? default(T);
    T GetValueOrDefault(T fallback) => this ?? fallback;
    string ToString() => Support.Text(this);
    bool Equals(object other) => object.Equals(this, other);
  }

  interface IDisposable { void Dispose() => extern dispose; }
  interface IComparable { int CompareTo(object other) => extern compare(typeof(object)); }
  interface IComparable<T> { int CompareTo(T other) => Support.Compare<object>(this, other); }
  interface IEquatable<T> { bool Equals(T other); }
  interface ICloneable { object Clone(); }
  interface IFormatProvider {}

  delegate void Action();
  delegate void Action<A>(A first);
  delegate void Action<A, B>(A first, B second);
  delegate void Action<A, B, C>(A first, B second, C third);
  delegate void Action<A, B, C, D>(A first, B second, C third, D fourth);
  delegate R Func<R>();
  delegate R Func<A, R>(A first);
  delegate R Func<A, B, R>(A first, B second);
  delegate R Func<A, B, C, R>(A first, B second, C third);
  delegate R Func<A, B, C, D, R>(A first, B second, C third, D fourth);
  delegate bool Predicate<T>(T item);
  delegate int Comparison<T>(T left, T right);
  delegate R Converter<T, R>(T item);

  // runtime/dotnet/exception.c knows the order of these fields.
  class Exception {
    internal string message;
    internal Exception inner;
    internal string place;
    internal int number;
    string Source;
    internal string parameter;
    Exception() { message = "Exception of type '" + GetType() + "' was thrown."; }
    Exception(string message) { this.message = message; }
    Exception(string message, Exception innerException) { this.message = message; inner = innerException; }
    virtual string Message => message;
    Exception InnerException => inner;
    string StackTrace => place == null ? null : "   at " + place;
    int HResult => number;
    Exception GetBaseException() => inner == null ? this : inner.GetBaseException();
    override string ToString() => extern exception_to_string;
  }

  partial class ArgumentException {
    ArgumentException(string message, string paramName) : base(message + "\r\nParameter name: " + paramName) { parameter = paramName; }
    string ParamName => parameter;
  }
  partial class ArgumentNullException { ArgumentNullException(string paramName, string message) : base(message, paramName) {} }
  partial class ArgumentOutOfRangeException { ArgumentOutOfRangeException(string paramName, string message) : base(message, paramName) {} }

  // Memory is reclaimed without being asked for.
  static class GC {
    static void Collect() {}
    static void WaitForPendingFinalizers() {}
    static void SuppressFinalize(object target) {}
  }

  class Tuple<A, B> : AnonymousObject {
    A Item1; B Item2;
    Tuple(A item1, B item2) { Item1 = item1; Item2 = item2; }
    internal override object[] Values_() => new object[] {Item1, Item2};
  }
  class Tuple<A, B, C> : AnonymousObject {
    A Item1; B Item2; C Item3;
    Tuple(A item1, B item2, C item3) { Item1 = item1; Item2 = item2; Item3 = item3; }
    internal override object[] Values_() => new object[] {Item1, Item2, Item3};
  }
  static class Tuple {
    static Tuple<A, B> Create<A, B>(A item1, B item2) => new Tuple<A, B>(item1, item2);
    static Tuple<A, B, C> Create<A, B, C>(A item1, B item2, C item3) => new Tuple<A, B, C>(item1, item2, item3);
  }
}

namespace System.Runtime {
  // The base of what is equal when its values are: anonymous objects and tuples.
  abstract class AnonymousObject {
    internal abstract object[] Values_();
    internal virtual string[] Names_() => null;
    override bool Equals(object other) => other is AnonymousObject same && GetType() == same.GetType() && Values_().SequenceEqual(same.Values_());
    override int GetHashCode() => Values_().Aggregate(0, (hash, value) => hash * 31 + Support.Hash(value));
    override string ToString() => Names_() == null ? "(" + string.Join(", ", Values_()) + ")"
        : "{ " + string.Join(", ", Names_().Zip(Values_(), (name, value) => name + " = " + value)) + " }";
  }

  delegate bool IteratorStep<T>(ref object cursor, ref T item);

  class Iterator<T> : IEnumerable<T> {
    internal IteratorStep<T> step;
    Iterator(IteratorStep<T> step) { this.step = step; }
    internal bool Next(ref object cursor, ref T item) => step(ref cursor, ref item);
  }

  static class Support {
    static string Text(object value) => extern text_of;
    static string Format<T>(T value, string format, IFormatProvider provider) => extern format_value(typeof(T));
    static bool Equal<T>(T left, T right) => extern equals(typeof(T));
    static int Hash<T>(T value) => extern hash(typeof(T));
    static int Compare<T>(T left, T right) => extern compare(typeof(T));
    static void Refuse(string feature) => extern refuse_feature;
    // As a body's first statement, on a parameter, it refuses a constant at compile time too.
    static void RequireAmong(object value, string choices, string what) => RequireTextAmong(Text(value), choices, what);
    private static void RequireTextAmong(string text, string choices, string what) => extern require_among;
    static int Advance(ref object cursor, int version) => extern advance;
    static void CheckRange(int start, int count, int length) {
      if (start < 0 || count < 0 || start > length - count)
        throw new ArgumentOutOfRangeException("Index was out of range. Must be non-negative and less than the size of the collection.");
    }
    // Loops over a sequence that is made when the loop begins.
    static bool NextOf<T>(ref object cursor, ref T item, Func<IEnumerable<T>> make) {
      var items = (IEnumerator<T>)(cursor = cursor ?? make().GetEnumerator());
      bool found = items.MoveNext();
      item = items.Current;
      return found;
    }
    static object[] BoxEach(IEnumerable items) => items?.Cast<object>().ToArray();
    static T[] FillWithNew<T>(T[] items) {
      for (int i = 0; i < items.Length; i++) items[i] = new T();
      return items;
    }
    static void AssignMid(ref string text, int start, string value) => AssignMid(ref text, start, value.Length, value);
    static void AssignMid(ref string text, int start, int length, string value) {
      length = Math.Min(Math.Min(length, value.Length), text.Length - start + 1);
      text = text.Remove(start - 1, length).Insert(start - 1, value.Substring(0, length));
    }
  }
}
