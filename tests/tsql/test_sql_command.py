"""dtsxc sql: its input, its output, --check, and the statements that read files."""

import re

import pytest

from support.tsql import answer, results

MAP = ("--map", "C:\\Data=data")


def test_tsv_output(tool):
    done = tool.sql("PRINT 'note'; SELECT 'a' + CHAR(9) + '\\' AS T, NULL AS N; SELECT 1.50 AS D")
    assert (done.stdout, done.stderr) == ("T\tN\na\\t\\\\\tNULL\n\nD\n1.50\n", "note\n")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_scripts_as_editors_save_them(tool, encoding):
    path = tool.write("a.sql", "SELECT N'é'\r\n  go  -- end\r\nSELECT '\r\nGO\r\n' /*\r\nGO\r\n*/\r\nGO",
                      encoding)
    assert answer(tool, "", path) == "é // \r\nGO\r\n"


def test_a_folder_loads_in_dependency_order(tool):
    for name, text in {
        "a/Fill.sql": "INSERT sales.Shop VALUES (1, NULL); INSERT sales.Boss VALUES (2, 1)",
        "a/Top.sql": "CREATE VIEW sales.Best AS SELECT TOP 1 * FROM sales.Everyone",
        "b/Everyone.SQL": "CREATE VIEW sales.Everyone AS SELECT b.Id, dbo.Twice(s.Id) N FROM Boss b, "
        "sales.Shop s",
        "c/Boss.sql": "CREATE TABLE sales.Boss (Id Code PRIMARY KEY, Shop int REFERENCES sales.Shop (Id))",
        "c/Shop.sql": "CREATE TABLE sales.Shop (Id int PRIMARY KEY, Boss Code NULL REFERENCES sales.Boss "
        "(Id))",
        "d/Twice.sql": "CREATE FUNCTION Twice (@n int) RETURNS int AS BEGIN RETURN 2 * @n END",
        "e/Code.sql": "CREATE TYPE Code FROM int",
        "f/sales.sql": "CREATE SCHEMA sales",
        "Shop.sqlproj": "",
        "bin/Debug/Create.sql": "not SQL",
    }.items():
        tool.write(name, text)
    assert answer(tool, "SELECT * FROM sales.Best", tool.data, "-") == "2|2"
    assert results(tool, "INSERT sales.Shop VALUES (5, 6); INSERT sales.Boss VALUES (7, 8)",
                   code=1)[1] == [547, 547]


def test_commands_of_sqlcmd(tool):
    tool.write("Seed/Rows.sql", "INSERT $(Table) VALUES ('$(Word)$(other)')\nSELECT 1 / 0")
    tool.write("Table.sql", "CREATE TABLE $(Table) (S varchar(20))")
    tool.write("After.sql", '/*\n:r none.sql\n*/\n:setvar Word "a b"\n:r .\\seed\\rows.sql\nSELECT 2 / 0')
    done = tool.dtsxc("sql", "--db", tool.database, "--set", "Table=T", "data", code=1)
    assert re.findall(r"\w+\.sql:\d+", done.stderr) == ["Rows.sql:2", "After.sql:6"]
    assert tool.query("SELECT S FROM T") == [("a b$(other)",)]
    assert results(tool, ":on error exit\nPRINT 1 / 0\nGO\nSELECT 1", code=1) == ([], [8134])
    assert "nests more than" in tool.dtsxc("sql", "--check", tool.write("a.sql", ":r a.sql"), code=4).stderr


@pytest.mark.parametrize("text, message", [
    ("SELECT 1\nGO\nSELECT a,\nFROM T", ':4: error[DTSX5202]: incorrect syntax near "FROM"'),
    ("SELECT 'a", "is not closed"),
    ("SELECT * FROM T WHERE a", "a value is not a condition"),
    ("SELECT a = b = c", "incorrect syntax"),
    ("MERGE T USING S ON 1 = 1 WHEN MATCHED THEN DELETE", "; after MERGE"),
    ("PRINT 1 WITH c AS (SELECT 1 n) SELECT * FROM c", "; after the statement before it"),
    ("SELECT @missing", "@missing is not declared"),
    ("SELECT * FROM far.db.dbo.T", "DTSX5203]: the linked server far"),
    ("SELECT * FROM sys.dm_exec_requests", "DTSX5203]: the system object sys.dm_exec_requests"),
    ("EXEC master..xp_cmdshell 'dir'", "DTSX5203]: the system procedure xp_cmdshell"),
    ("SELECT * FROM T FOR JSON PATH", "DTSX5203]: FOR JSON"),
    ("CREATE TABLE T (G geography)", "DTSX5203]: the type geography"),
    ("BULK INSERT T FROM 'f' WITH (DATA_SOURCE = 'g')", "DTSX5203]: the option DATA_SOURCE"),
    ("SELECT " + "(" * 300 + "1" + ")" * 300, "more than 200 levels of nesting"),
    ("SELECT 1" + " + 1" * 1001, "more than 1000 operators"),
])
def test_check_names_the_cause_and_the_place(tool, text, message):
    assert message in tool.dtsxc("sql", "--check", input=text, code=5).stderr


def test_check_takes_markers_and_needs_no_database(tool):
    text = "EXEC ? = p ?, ? OUTPUT; UPDATE T SET a = ? WHERE b = ?\nGO\n{? = call p(?)}"
    tool.dtsxc("sql", "--check", input=text)
    assert not tool.database.exists()


def test_bad_command_lines(tool):
    assert "--db" in tool.dtsxc("sql", code=6).stderr
    assert "tsv or json" in tool.dtsxc("sql", "--check", "--format", "xml", code=6).stderr
    assert "none.sql" in tool.dtsxc("sql", "--check", "none.sql", code=4).stderr


TARGET = "CREATE TABLE T (Id int IDENTITY, Name nvarchar(9), Cost money DEFAULT 7)\nGO\n"


@pytest.mark.parametrize("content, options, wanted", [
    (b"0\ta\t1.5\r\n0\t\xe9\t\r\n", "", "1|a|1.5000; 2|é|7.0000"),
    (b"h\n5;a;\n6;b;2\n7;c;3", "WITH (FIELDTERMINATOR = ';', ROWTERMINATOR = '0x0a', FIRSTROW = 2, "
     "LASTROW = 3, "
     "KEEPIDENTITY, KEEPNULLS)", "5|a|NULL; 6|b|2.0000"),
    ('0,"é,""x""",1\r\n'.encode(), "WITH (FORMAT = 'CSV', CODEPAGE = '65001', TABLOCK)", '1|é,"x"|1.0000'),
    ("0\t日\t1\r\n".encode("utf-16"), "WITH (DATAFILETYPE = 'widechar')", "1|日|1.0000"),
])
def test_bulk_insert(tool, content, options, wanted):
    tool.write("In.txt", content)
    assert answer(tool, f"{TARGET}BULK INSERT T FROM 'c:\\data\\in.txt' {options}; SELECT * FROM T",
                  *MAP) == wanted


@pytest.mark.parametrize("row, cause", [("0\tb\tx", "not a valid money"), ("0\tb", "fewer"),
                                        ("0\tb\t1\t2", "more")])
def test_a_bad_row_fails_the_whole_bulk_insert(tool, row, cause):
    tool.write("in.txt", f"0\ta\t1\r\n{row}\r\n0\tc\t1\r\n")
    done = tool.dtsxc("sql", "--db", tool.database, *MAP,
                      input=f"{TARGET}BULK INSERT T FROM 'C:\\Data\\in.txt'", code=1)
    assert cause in done.stderr and "in.txt) line 2" in done.stderr
    assert tool.query("SELECT count(*) FROM T") == [(0,)]


def test_whole_files(tool):
    tool.write("a.txt", b"\xe9!")
    read = "SELECT * FROM OPENROWSET(BULK 'C:\\Data\\a.txt', SINGLE_{}) f;"
    assert answer(tool, read.format("CLOB") + read.format("BLOB"), *MAP) == "é! // 0xE921"
    assert "--map" in tool.sql(read.format("BLOB"), code=1).stderr


LINE_FORMAT = '''14.0
3
1 SQLCHAR 0 9 ",\\"" 3 Cost ""
2 SQLCHAR 0 9 "\\";" 2 Name Latin1_General_CI_AS
3 SQLCHAR 0 9 "\\r\\n" 0 Skipped ""
'''
XML_FORMAT = '''<?xml version="1.0"?>
<BCPFORMAT xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance">
<RECORD><FIELD ID="c" xsi:type="CharTerm" TERMINATOR=",&quot;"/>
<FIELD ID="n" xsi:type="CharTerm" TERMINATOR="&quot;;"/>
<FIELD ID="s" xsi:type="CharTerm" TERMINATOR="\\r\\n"/>
</RECORD><ROW><COLUMN SOURCE="n" NAME="Name" xsi:type="SQLNVARCHAR"/>
<COLUMN SOURCE="c" NAME="Cost" xsi:type="SQLDECIMAL" PRECISION="4" SCALE="1"/></ROW></BCPFORMAT>'''


def test_format_files(tool):
    tool.write("in.txt", '1.25,"a,b";x\r\n2,"c";y\r\n')
    tool.write("lines.fmt", LINE_FORMAT)
    tool.write("format.xml", XML_FORMAT, "utf-16")
    script = f"""{TARGET}BULK INSERT T FROM 'C:\\Data\\in.txt' WITH (FORMATFILE = 'C:\\Data\\lines.fmt')
        SELECT * FROM T
        SELECT * FROM OPENROWSET(BULK 'C:\\Data\\in.txt', FORMATFILE = 'C:\\Data\\format.xml') f"""
    assert answer(tool, script, *MAP) == "1|a,b|1.2500; 2|c|2.0000 // a,b|1.3; c|2.0"
    script = "BULK INSERT T FROM 'C:\\Data\\in.txt' WITH (FORMATFILE = 'C:\\Data\\in.txt')"
    assert results(tool, script, *MAP, code=1)[1] == [4862]


def test_a_login_that_would_not_be_used_is_refused(tool):
    done = tool.dtsxc("sql", "--server", "postgresql://127.0.0.1:1/", "--login", "a=me:env:HOME", code=6)
    assert "PGPASSWORD" in done.stderr
