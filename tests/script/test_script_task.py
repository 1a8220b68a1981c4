"""The Script Task's place in a package, and what it refuses. cases/ has the languages and the library."""

import pytest

from support.control import foreach_element
from support.package import Package
from support.script import TASK_BASE, script_class, script_project, script_task


def test_variables_connections_and_events(work):
    package = Package()
    package.variable("Count", 41)
    package.variable("Name", "old")
    package.variable("Locked", "before")
    package.connection("Report", "FILE", "C:\\Data\\old.txt")
    first = script_task(package, r"""
        Dts.Variables["User::Count"].Value = (int)Dts.Variables["Count"].Value + 1;
        Dts.Connections["Report"].ConnectionString = @"C:\Data\new.txt";
        Variables locked = null;
        Dts.VariableDispenser.LockOneForWrite("Locked", ref locked);
        locked["Locked"].Value = "after";
        locked.Unlock();
        try { Dts.Variables["Name"].Value = "new"; }
        catch (DtsRuntimeException) { MessageBox.Show("read-only"); }
        try { MessageBox.Show(Dts.Variables["Locked"].Name); } catch { MessageBox.Show("not\r\nlisted"); }
        bool again = true;
        Dts.Events.FireInformation(0, "", "for the record", "", 0, ref again);
        Dts.Events.FireWarning(0, "", "take care", "", 0);""", "First", reads=" Name ", writes="User::Count")
    second = script_task(package, """
        For Each item As Variable In Dts.Variables
          MsgBox(item.QualifiedName & "=" & item.Value)
        Next
        MsgBox(Dts.Connections("Report").ConnectionString)""", "Second", language="vb",
                         reads="Count, Name,Locked, System::PackageName")
    package.chain(first, package.container("Placeholder", "Microsoft.ScriptTask"), second)
    result = work.run(package)
    assert result.stdout.splitlines() == [
        "read-only", "not listed", "User::Count=42", "User::Name=old", "User::Locked=after",
        "System::PackageName=Package", "C:\\Data\\new.txt"]
    assert "for the record" in result.stderr and "warning[DTSX4403]: take care" in result.stderr


def test_an_object_outlives_its_script_and_feeds_a_loop(work):
    package = Package()
    names, name = package.variable("Names"), package.variable("Name", "")
    fill = 'Dts.Variables[0].Value = new List<string> {"a" + 1};'
    make = script_task(package, fill, "Make", writes="Names")
    grow = script_task(package, """
        For i = 1 To 200000
          Dim garbage = "text " & i
        Next
        Dim known As New List(Of String)
        Dts.Variables("Names").Value.Add("b" & 2)""", "Grow", language="vb", reads="Names")
    loop = foreach_element(package, "Each", [name], names)
    script_task(loop, "MessageBox.Show((string)Dts.Variables[0].Value);", reads="Name")
    package.chain(make, grow, loop)
    assert work.run(package).stdout == "a1\nb2\n"


FAILURES = {
    "result": ["error[DTSX4402]"],
    "event": ["error[DTSX4403]: my own error", "ScriptMain.cs line 5"],
    "exception": ["FormatException: Input string was not in a correct format.", "ScriptMain.cs line 6"],
    "recursion": ["the script recurses too deeply"],
    "path": ["error[DTSX3001]", "--map"],
}


@pytest.mark.parametrize("how", FAILURES)
def test_ways_to_fail(work, how):
    package = Package()
    package.variable("How", "")
    script_task(package, r"""
        switch ((string)Dts.Variables["How"].Value) {
          case "result": Dts.TaskResult = (int)DTSExecResult.Failure; break;
          case "event": Dts.Events.FireError(7, "", "my own error", "", 0); break;
          case "exception": try { int.Parse("x"); } finally { Depth(-1); } break;
          case "recursion": try { Depth(0); } catch { } break;
          case "path": try { File.ReadAllText(@"D:\elsewhere.txt"); } catch { } break;
        }""", members="int Depth(int n) => n < 0 ? 0 : Depth(n + 1) + 1;", reads="How")
    errors = work.run(package, "--set", f"User::How={how}", code=1).stderr
    assert all(text in errors for text in FAILURES[how]), errors


def test_text_in_a_script_stays_text(work):
    package = Package()
    script_task(package, r"""MessageBox.Show("*/ \" ??/ %s \\" + @"a""b"); // */ ??/""")
    assert work.run(package).stdout == '*/ " ??/ %s \\a"b\n'


def test_each_missing_member_is_refused_with_its_line(tool):
    package = Package()
    script_task(package, """
        var excel = new Microsoft.Office.Interop.Excel.Application();
        excel.Quit();
        "text".Frobnicate("secret");
        int number = "text";""", members="void NeverCalled() { Unknown.Thing(); }")
    script_task(package, 'CreateObject("Outlook.Application")', "Basic", language="vb")
    errors = tool.refuse(package)
    assert errors.count("error[") == 4 and errors.count("--replace") == 4
    for message, line in [
        ("The .NET type Microsoft.Office.Interop.Excel.Application is not supported", "cs line 3"),
        ("The .NET member System.String.Frobnicate is not supported", "cs line 5"),
        ("String cannot be converted to Int32", "cs line 6"),
        ("The .NET name CreateObject is not supported", "vb line 3"),
    ]:
        assert f"ScriptMain.{line}" in errors.split(message)[1].split("error[")[0]
    assert "secret" not in errors


@pytest.mark.parametrize("use, value, what", [
    ("new System.Text.RegularExpressions.Regex({})", '"(?<=a+)b"', 'regular expression "(?<=a+)b"'),
    ('System.Text.RegularExpressions.Regex.IsMatch("a", {})', r'@"\p{IsGreek}"', "regular expression"),
    ("new CultureInfo({})", '"tlh-Latn"', "culture tlh-Latn"),
    ("new CultureInfo({})", "9999", "culture 9999"),
    ("System.Security.Cryptography.Aes.Create().BlockSize = {}", "256", "block size 256"),
    ("new System.Data.SqlClient.SqlConnection().GetSchema({})", '"Indexes"', "GetSchema collection Indexes"),
    ('var found = Dts.Connections["Database"].Properties[{}]', '"Retries"', "property Retries"),
])
def test_a_value_that_is_not_supported_is_refused_as_soon_as_it_is_known(work, use, value, what):
    constant, computed = Package(), Package()
    for package, body in (constant, use.format(value)), (computed, f"var v = {value}; {use.format('v')}"):
        package.sql_server()
        script_task(package, f"{body};")
    assert what in work.refuse(constant)
    assert what in work.run(computed, code=1).stderr


@pytest.mark.parametrize("language, members, message", [
    ("cs", "void Main() { int a = 1 }", "expected ;, found }"),
    ("cs", 'void Main() { var a = "open; }', "no closing quote"),
    ("cs", "void Other() {}", "no method Main"),
    ("cs", f"void Main() {{ var a = {'(' * 5000}1{')' * 5000}; }}", "DTSX1005"),
    ("cs", f"void Main() {{ var a = {'1 + ' * 50000}1; }}", "DTSX1005"),
    ("cs", "const int A = B, B = A; void Main() { var a = A; }", "DTSX1005"),
    ("cs", "class A : B {} class B : A {} void Main() { new A(); }", "derives from itself"),
    ("cs", "void Grow<T>() { Grow<List<T>>(); } void Main() { Grow<int>(); }", "nests too deeply"),
    ("vb", "Sub Main()\nIf True Then\nEnd Sub", "expected End If"),
    ("vb", "Sub Main()\nGoTo Nowhere\nEnd Sub", "there is no label Nowhere"),
    ("vb", 'Declare Sub Beep Lib "kernel32" ()', "A call into a Windows DLL"),
], ids=lambda value: value[:20])
def test_a_damaged_script_gets_a_diagnostic(tool, language, members, message):
    package = Package()
    script_project(package, language, script_class(language, TASK_BASE, members))
    assert message in tool.refuse(package)
