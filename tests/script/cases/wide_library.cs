// case encodings
foreach (Encoding encoding in new[] { Encoding.UTF8, Encoding.Unicode, Encoding.BigEndianUnicode, Encoding.ASCII, Encoding.GetEncoding(1252), Encoding.GetEncoding("ISO-8859-1") })
  Show(encoding.WebName, encoding.CodePage, Hex(encoding.GetBytes("aé日")), Hex(encoding.GetPreamble()), encoding.GetString(encoding.GetBytes("aé")));
Try(() => Encoding.GetEncoding("no such"));

// case damaged_text
Show(Encoding.UTF8.GetString(new byte[] { 65, 255, 66, 195 }), Encoding.ASCII.GetString(new byte[] { 65, 200 }), Encoding.UTF8.GetString(new byte[] { 65, 66, 67 }, 1, 1), new UTF8Encoding(false).GetPreamble().Length);

// case base64
Show(Convert.ToBase64String(Encoding.UTF8.GetBytes("ab")), Convert.ToBase64String(new byte[0]), Hex(Convert.FromBase64String("YWJj\r\nZA==")));
Try(() => Convert.FromBase64String("abc"));
Try(() => Convert.FromBase64String("a*=="));

// case bit_converter
Show(Hex(BitConverter.GetBytes(258)), BitConverter.ToInt32(new byte[] { 0, 255, 255, 255, 255 }, 1), BitConverter.ToInt64(BitConverter.GetBytes(-5L), 0), BitConverter.ToDouble(BitConverter.GetBytes(1.5), 0), BitConverter.ToUInt16(new byte[] { 1, 128 }, 0));

// case hashes
byte[] bytes = Encoding.UTF8.GetBytes("row 1");
foreach (HashAlgorithm hash in new HashAlgorithm[] { MD5.Create(), new SHA1CryptoServiceProvider(), new SHA256Managed(), SHA384.Create(), SHA512.Create(), new HMACSHA256(new byte[] { 1 }) })
  using (hash) Show(hash.HashSize, Hex(hash.ComputeHash(bytes)), Hex(hash.ComputeHash(new MemoryStream(bytes))) == Hex(hash.Hash));

// case ciphers
var derived = new Rfc2898DeriveBytes("phrase", new byte[8], 3);
var secret = new MemoryStream();
using (Aes aes = Aes.Create()) {
  aes.Key = derived.GetBytes(32);
  aes.IV = derived.GetBytes(16);
  using (var writer = new StreamWriter(new CryptoStream(secret, aes.CreateEncryptor(), CryptoStreamMode.Write))) writer.Write("more than one block");
  Show(Hex(secret.ToArray()), new StreamReader(new CryptoStream(new MemoryStream(secret.ToArray()), aes.CreateDecryptor(), CryptoStreamMode.Read)).ReadToEnd());
  aes.Mode = CipherMode.ECB;
  aes.Padding = PaddingMode.Zeros;
  Show(Hex(aes.CreateEncryptor().TransformFinalBlock(new byte[] { 1, 2 }, 0, 2)), Hex(Aes.Create().Key) == Hex(Aes.Create().Key));
  Try(() => aes.CreateDecryptor().TransformFinalBlock(new byte[3], 0, 3));
}

// case regex_matching
Match match = Regex.Match("né 2021-03-04!", @"(?<year>\d{4})-(\d\d)-(\d\d)(x)?");
Show(match.Success, match.Value, match.Index, match.Length, match.Groups["year"], match.Groups[1], match.Groups[4], match.Groups[3].Success, match.Groups.Count, match.NextMatch().Success, match.Groups["none"].Value);

// case regex_matches
foreach (Match match in new Regex(@"\b\w+\b").Matches("été is 1 word")) Show(match.Index, match.Value);
Show(Regex.Matches("aéb", "x*").Count, All(Regex.Matches("a1b22", @"\d+").Cast<Match>().Select(m => m.Value)));

// case regex_replace
Show(Regex.Replace("a  b \t c", @"\s+", " "), Regex.Replace("John Doe", @"(\w+) (?<last>\w+)", "${last}, $1 $$ $& $9"), Regex.Replace("a1b2", @"\d", m => (int.Parse(m.Value) * 2).ToString()), new Regex("a").Replace("aaa", "b", 2), Regex.Replace("abc", "", "-"));

// case regex_split
Show(All(Regex.Split("a, b;c", @"[,;]\s*")), All(Regex.Split("1+2", @"(\+)")), All(Regex.Split("a,\"b,c\",d", ",(?=(?:[^\"]*\"[^\"]*\")*[^\"]*$)")), Regex.Escape("a.b (c)*"));

// case regex_syntax
Show(Regex.IsMatch("a-b.c@d.org", @"^[\w-.]+@([\w-]+\.)+[a-z]{2,4}$"), Regex.IsMatch("É", "é", RegexOptions.IgnoreCase), Regex.Matches("a\nb", "^.$", RegexOptions.Multiline).Count, Regex.IsMatch("a\nb", "a.b", RegexOptions.Singleline));
Show(Regex.Replace("table", "[a-z-[aeiou]]", "*"), Regex.Replace("aé", @"[^\u0000-\u007F]", "?"), Regex.Match("x=5", @"(?<==)\d").Value, Regex.IsMatch("A", @"\p{Lu}"));
try { new Regex("(a"); } catch (ArgumentException) { Show("refused"); }

// case whole_files
File.WriteAllText("whole.txt", "é\r\nb");
File.AppendAllText("whole.txt", "\nc\r");
Show(File.ReadAllText("whole.txt").Length, All(File.ReadAllLines("whole.txt")), File.ReadAllBytes("whole.txt").Length, File.ReadLines("whole.txt").Last());
File.WriteAllLines("whole.txt", new List<string> { "x", "y" });
Show(All(File.ReadLines("whole.txt")));

// case byte_order_marks
File.WriteAllText("marked.txt", "é", Encoding.UTF8);
File.AppendAllText("marked.txt", "a", Encoding.UTF8);
Show(Hex(File.ReadAllBytes("marked.txt")), File.ReadAllText("marked.txt"));
using (var writer = new StreamWriter("marked.txt", false, Encoding.Unicode)) writer.Write("é");
Show(Hex(File.ReadAllBytes("marked.txt")), File.ReadAllText("marked.txt", Encoding.ASCII));

// case readers_and_writers
using (var writer = new StreamWriter("lines.txt") { NewLine = "\r\n" }) {
  for (int i = 0; i < 3000; i++) writer.WriteLine("{0}é", i);
  writer.Write(1.5);
}
using (var writer = File.AppendText("lines.txt")) writer.Write('!');
using (var reader = new StreamReader("lines.txt")) {
  Show((char)reader.Peek(), (char)reader.Read(), reader.ReadLine());
  int count = 0;
  string last = null;
  while (!reader.EndOfStream) { last = reader.ReadLine(); count++; }
  Show(count, last, reader.ReadLine() == null, reader.Read());
}

// case file_streams
using (var file = new FileStream("bytes.bin", FileMode.Create)) {
  file.Write(new byte[] { 1, 2, 3, 4 }, 0, 4);
  file.Seek(1, SeekOrigin.Begin);
  Show(file.ReadByte(), file.Position, file.Length);
  file.WriteByte(9);
}
Show(Hex(File.ReadAllBytes("bytes.bin")));
Try(() => new FileStream("bytes.bin", FileMode.CreateNew));
Try(() => { using (var file = File.OpenRead("bytes.bin")) file.WriteByte(1); return 0; });

// case memory_streams
var memory = new MemoryStream();
var writer = new BinaryWriter(memory);
writer.Write(7); writer.Write(new byte[] { 1, 2 });
memory.Position = 0;
var reader = new BinaryReader(memory);
Show(reader.ReadInt32(), Hex(reader.ReadBytes(9)), memory.Length);
var text = new StringWriter();
text.Write("a"); text.Write(1);
Show(text, new StringReader("x\r\ny").ReadLine());

// case copying_and_moving
File.WriteAllText("first.txt", "1");
File.Copy("first.txt", "second.txt");
Try(() => { File.Copy("first.txt", "second.txt"); return 0; });
File.Move("second.txt", "third.txt");
File.Delete("first.txt");
File.Delete("first.txt");
Show(File.Exists("first.txt"), File.Exists("second.txt"), File.Exists("third.txt"), File.Exists(""), File.Exists(null));
Try(() => File.ReadAllText("first.txt"));
Try(() => File.ReadAllText("nowhere/first.txt"));

// case folders
Directory.CreateDirectory("tree/inner");
foreach (string name in new[] { "tree/b.csv", "tree/a.txt", "tree/inner/c.csv" }) File.WriteAllText(name, name);
Show(All(Directory.GetFiles("tree").Select(Path.GetFileName).OrderBy(n => n)), Directory.GetFiles("tree", "*.csv", SearchOption.AllDirectories).Length, Path.GetFileName(Directory.GetDirectories("tree")[0]), Directory.Exists("tree/a.txt"));
Try(() => { Directory.Delete("tree"); return 0; });
Directory.Move("tree", "moved");
Directory.Delete("moved", true);
Try(() => Directory.GetFiles("moved"));

// case file_information
var folder = Directory.CreateDirectory("facts");
File.WriteAllText("facts/data.tar.gz", "12345");
FileInfo file = folder.GetFiles("*.gz").Single();
file.LastWriteTime = new DateTime(2020, 5, 6, 7, 8, 9);
Show(file.Name, file.Extension, file.Length, file.Exists, file.Directory.Name, File.GetLastWriteTime(file.FullName), file.IsReadOnly, file.CopyTo("facts/copy").Length, new FileInfo("facts/none").Exists);
if (file.Exists) File.Move(file.FullName, "facts/moved");
Show(file.Length, file.LastWriteTime);

// case path_names
Show(Path.GetFileName("a/b.c.txt"), Path.GetFileNameWithoutExtension("a/b.c.txt"), Path.GetExtension("a.b/c"), Path.ChangeExtension("b.txt", "csv"), Path.HasExtension("b."), Path.GetFileName("a/"));

// case zip_archives
Directory.CreateDirectory("packed/deep");
File.WriteAllText("packed/deep/a.txt", new string('a', 5000));
ZipFile.CreateFromDirectory("packed", "packed.zip");
using (ZipArchive zip = ZipFile.Open("packed.zip", ZipArchiveMode.Update))
using (var writer = new StreamWriter(zip.CreateEntry("é.txt").Open())) writer.Write("new");
using (ZipArchive zip = ZipFile.OpenRead("packed.zip"))
  foreach (ZipArchiveEntry entry in zip.Entries) Show(entry.FullName, entry.Name, entry.Length, (char)entry.Open().ReadByte());
ZipFile.ExtractToDirectory("packed.zip", "unpacked");
Show(File.ReadAllText("unpacked/deep/a.txt").Length);
using (var zip = new ZipArchive(File.Create("streamed.zip"), ZipArchiveMode.Create)) zip.CreateEntryFromFile("packed/deep/a.txt", "b.txt");
using (var zip = new ZipArchive(File.OpenRead("streamed.zip"))) Show(zip.GetEntry("b.txt").Length);
Try(() => ZipFile.OpenRead("unpacked/deep/a.txt"));

// case gzip_streams
using (var writer = new StreamWriter(new GZipStream(File.Create("rows.gz"), CompressionMode.Compress)))
  for (int i = 0; i < 20000; i++) writer.Write(i + ",");
using (var reader = new StreamReader(new GZipStream(File.OpenRead("rows.gz"), CompressionMode.Decompress)))
  Show(reader.ReadToEnd().Length, Hex(File.ReadAllBytes("rows.gz").Take(2).ToArray()));

// case table_rows
var table = new DataTable("People");
table.Columns.Add("Id", typeof(int));
table.Columns.Add("Name");
table.Columns.Add(new DataColumn());
table.Rows.Add("1", 22);
DataRow row = table.NewRow();
row["id"] = 2;
table.Rows.Add(row);
foreach (DataRow each in table.Rows) Show(All(each.ItemArray), each[0].GetType().Name, each["Name"].GetType().Name, each.IsNull(1), each.Field<string>("Name") == null, each.RowState);
Show(All(table.Columns), table.Columns["name"].Ordinal, table.Columns.Contains("x"));
Try(() => row["x"]);
Try(() => row[0] = "many");
Try(() => table.Columns.Add("Id"));

// case table_keys
var table = new DataTable();
table.Columns.Add("Id", typeof(int)).AutoIncrement = true;
table.PrimaryKey = new[] { table.Columns.Add("Code") };
table.Rows.Add(null, "a");
table.Rows.Add(null, "b");
Show(table.Rows.Find("B")["Id"], table.Rows.Contains("c"));
Try(() => table.Rows.Add(null, "A"));
table.AcceptChanges();
table.Rows[0].Delete();
Show(table.Rows.Count, table.Rows[0].RowState);
table.AcceptChanges();
Show(table.Copy().Rows.Count, table.Clone().Rows.Count);

// case table_select
DataTable table = Sales();
foreach (string filter in new[] { "Amount > 10 AND Region = 'NORTH'", "Region LIKE 's%' OR Amount IS NULL", "NOT (Amount * 2 <= 20)", "[Sold on] >= #2/1/2021#", "Region IN ('east', 'it''s')", "Len(Region) = 4", "" })
  Show(All(table.Select(filter, "Region DESC, Amount").Select(row => row["Region"] + ":" + row["Amount"])));
Show(table.Compute("Sum(Amount)", ""), table.Compute("Max([Sold on])", "Region = 'north'"), table.Compute("Count(Amount)", null));
Try(() => table.Select("Missing = 1"));
foreach (string filter in new[] { "Substring(Region, 2, 3) = 'ort'", "Substring(Region, 5, 9) = 'h'", "Substring(Region, 6, 1) IS NULL", "Amount > Avg(Amount)" })
  Show(All(table.Select(filter, "Region, Amount").Select(row => row["Region"] + ":" + row["Amount"])));
Show(Math.Round((double)table.Compute("StDev(Amount)", ""), 6), Math.Round((double)table.Compute("Var(Amount)", ""), 6), table.Compute("Var(Amount)", "Amount = 12.5") is DBNull);
Try(() => table.Select("Upper(Region) = 'A'"));
// members
internal static DataTable Sales() {
  var table = new DataTable();
  table.Columns.AddRange(new[] { new DataColumn("Region"), new DataColumn("Amount", typeof(decimal)), new DataColumn("Sold on", typeof(DateTime)) });
  table.Rows.Add("north", 12.5m, new DateTime(2021, 1, 1));
  table.Rows.Add("south", 7, new DateTime(2021, 2, 1));
  table.Rows.Add("north", 3, new DateTime(2021, 3, 1));
  table.Rows.Add("east", DBNull.Value, DBNull.Value);
  return table;
}

// case table_views
DataTable table = Case_table_select.Sales();
var view = new DataView(table) { RowFilter = "Amount > 0", Sort = "Amount" };
foreach (DataRowView row in view) Show(row["Region"]);
table.Rows.Add("west", 1);
Show(view.Count, view[0][1], table.DefaultView.ToTable(true, "Region").Rows.Count, table.AsEnumerable().Where(r => r.Field<decimal?>("Amount") > 5).CopyToDataTable().Rows.Count);

// case table_readers
var set = new DataSet();
set.Tables.Add(Case_table_select.Sales());
using (DataTableReader reader = set.Tables["Table1"].CreateDataReader())
  while (reader.Read()) Show(reader.GetString(0), reader.IsDBNull(1) ? 0 : reader.GetDecimal(reader.GetOrdinal("amount")), reader["Sold on"], reader.FieldCount, reader.GetFieldType(2).Name);
var loaded = new DataTable();
loaded.Load(set.Tables[0].CreateDataReader());
Show(loaded.Rows.Count, All(loaded.Columns), loaded.CreateDataReader().GetSchemaTable().Rows[1]["DataType"]);

// case connection_strings
var parts = new DbConnectionStringBuilder { ConnectionString = "server=a; secret='x;y';" };
parts["port"] = 5;
Show(parts["SERVER"], parts["secret"], parts.ContainsKey("user"), parts.ConnectionString);

// case xml_reading
var document = new XmlDocument();
document.LoadXml("<?xml version=\"1.0\"?>\n<shop>\n <item id=\"1\">a &amp; b</item>\n <!--note--><item id=\"2\"><![CDATA[<c>]]></item></shop>");
foreach (XmlNode node in document.DocumentElement.ChildNodes) Show(node.NodeType, node.Name, node.InnerText, node.Value, node.Attributes?["id"].Value);
Show(document.SelectSingleNode("//item[@id=2]").OuterXml, document.SelectNodes("/shop/item/@id")[1].Value, document.SelectSingleNode("none") == null, document.GetElementsByTagName("item").Item(1).InnerText, document["shop"].FirstChild.ParentNode == document.DocumentElement, document.OuterXml);
Try(() => { document.LoadXml("<a>"); return 0; });

// case xml_namespaces
var document = new XmlDocument();
document.LoadXml("<a xmlns=\"urn:a\" xmlns:p=\"urn:p\"><p:b p:c=\"1\">x</p:b><d/></a>");
var names = new XmlNamespaceManager(document.NameTable);
names.AddNamespace("q", "urn:p");
XmlNode found = document.SelectSingleNode("//q:b", names);
Show(found.Name, found.LocalName, found.NamespaceURI, found.OuterXml, document.SelectNodes("//d").Count, found.NextSibling.OuterXml);

// case xml_writing
var document = new XmlDocument();
document.AppendChild(document.CreateXmlDeclaration("1.0", "utf-8", null));
XmlNode root = document.AppendChild(document.CreateElement("rows"));
XmlElement row = document.CreateElement("row");
row.SetAttribute("note", "\"<&");
row.InnerText = "1 < 2";
Show(root.ChildNodes.Count);
root.AppendChild(row);
Show(root.ChildNodes.Count);
root.PrependChild(row.CloneNode(true));
root.AppendChild(document.CreateElement("more")).InnerXml = "<a>1</a><b/>";
root.RemoveChild(root.LastChild.PreviousSibling);
Show(root.OuterXml, row.OuterXml);
document.Save("rows.xml");
document.Load("rows.xml");
Show(All(File.ReadAllLines("rows.xml")), File.ReadAllBytes("rows.xml")[0], document.SelectSingleNode("//a").InnerText);

// case addresses
var uri = new Uri("HTTPS://Example.org:8443/a b/c.csv?x=1#top");
Show(uri.Scheme, uri.Host, uri.Port, uri.AbsolutePath, uri.Query, uri.AbsoluteUri, new Uri(uri, "../d?y=2"), Uri.EscapeDataString("a b&é"), Uri.UnescapeDataString("%C3%A9%2"), WebUtility.UrlEncode("a b/c"), WebUtility.HtmlEncode("<é&'>"));
Show(All(uri.Segments), Uri.TryCreate("a", UriKind.Absolute, out uri), System.Web.HttpUtility.UrlEncode("é /"), System.Security.SecurityElement.Escape("<'>"));
Try(() => new Uri("no scheme"));

// case mail_addresses
var message = new MailMessage("a@example.org", "b@example.org, \"Doe, C\" <c@example.org>", "Hi", "Text");
message.CC.Add(new MailAddress("d@example.org", "D"));
Show(message.To.Count, message.To[1].DisplayName, message.To[1].Host, message.CC, message.From.User, message.IsBodyHtml);
Try(() => new MailAddress("nobody"));

// case stopwatch_and_environment
var watch = Stopwatch.StartNew();
System.Threading.Thread.Sleep(2);
watch.Stop();
Show(watch.Elapsed > TimeSpan.Zero, watch.IsRunning, Environment.GetEnvironmentVariable("NO_SUCH_NAME") == null, Environment.ExpandEnvironmentVariables("5% of %NO_SUCH_NAME%"), Environment.ExpandEnvironmentVariables("%PATH%") == Environment.GetEnvironmentVariable("PATH"));

// case linq_to_xml_reading
XDocument document = XDocument.Parse("<shop xmlns:p='urn:p'><item id='1'><price>2.50</price></item><item id='2'><p:note>a<b>c</b></p:note></item></shop>");
XNamespace space = "urn:p";
foreach (XElement item in document.Descendants("item"))
  Show((int)item.Attribute("id"), (decimal?)item.Element("price"), (string)item.Element(space + "note"), item.Parent.Name, item.Elements().First().Name, item.Name == "item");
Show(document.Root.Elements("item").Attributes("id").Sum(id => int.Parse(id.Value)), document.Descendants().Count());

// case linq_to_xml_writing
var row = new XElement("row", new XAttribute("ok", true), 1.5m);
var document = new XDocument(new XElement("rows", row, new[] { 1, 2 }.Select(n => new XElement("n", n)), null));
row.SetAttributeValue("at", new DateTime(2021, 3, 4));
document.Root.SetElementValue("n", "<");
document.Root.Elements().Last().Remove();
document.Save("linq.xml");
Show(document.ToString(SaveOptions.DisableFormatting), All(File.ReadAllLines("linq.xml")), XElement.Load("linq.xml").Value);

// case xml_writer
using (XmlWriter writer = XmlWriter.Create("written.xml", new XmlWriterSettings { Indent = true })) {
  writer.WriteStartElement("rows");
  writer.WriteStartElement("row");
  writer.WriteAttributeString("note", "\"&");
  writer.WriteElementString("name", "a<b");
  writer.WriteElementString("empty", "");
  writer.WriteEndElement();
  writer.WriteComment("done");
  var part = new XmlDocument();
  part.LoadXml("<part><piece/></part>");
  part.DocumentElement.WriteTo(writer);
}
Show(All(File.ReadAllLines("written.xml")));

// case xml_reader
using (XmlReader reader = XmlReader.Create(new StringReader("<a> <b c='1'>x</b><d/><e>y</e></a>")))
  while (reader.Read()) {
    Show(reader.NodeType, reader.Name, reader.Value, reader.Depth, reader["c"], reader.IsEmptyElement);
    if (reader.Name == "e") Show(reader.ReadElementContentAsString(), reader.NodeType);
  }

// case xml_removal_in_a_loop
var document = new XmlDocument();
document.LoadXml("<a><b/><c/><d/></a>");
XmlNodeList children = document.DocumentElement.ChildNodes;
while (children.Count > 1) document.DocumentElement.RemoveChild(children[0]);
Show(document.OuterXml);
