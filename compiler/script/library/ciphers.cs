// AES in CBC and ECB mode, and the making of keys, on Nettle.
namespace System.Security.Cryptography {
  enum CipherMode { CBC = 1, ECB }
  enum PaddingMode { None = 1, PKCS7, Zeros }
  enum CryptoStreamMode { Read, Write }

  class RandomNumberGenerator : IDisposable {
    RandomNumberGenerator() {}
    static RandomNumberGenerator Create() => new RNGCryptoServiceProvider();
    void GetBytes(byte[] data) => Fill(data);
    void Dispose() {}

    internal static byte[] Fill(byte[] data) => extern random_bytes;
  }

  class RNGCryptoServiceProvider : RandomNumberGenerator { RNGCryptoServiceProvider() {} }

  // Each call of GetBytes goes on where the last ended.
  class Rfc2898DeriveBytes : IDisposable {
    private byte[] password, salt;
    private int iterations, given;

    Rfc2898DeriveBytes(string password, byte[] salt, int iterations = 1000) : this(Encoding.UTF8.GetBytes(password), salt, iterations) {}
    Rfc2898DeriveBytes(byte[] password, byte[] salt, int iterations) {
      if (salt.Length < 8 || iterations < 1)
        throw new ArgumentException("The salt needs at least eight bytes, and there must be an iteration.");
      this.password = password;
      this.salt = salt;
      this.iterations = iterations;
    }

    byte[] GetBytes(int cb) => Derive(password, salt, iterations, new byte[given += cb]).Skip(given - cb).ToArray();
    void Dispose() {}

    private static byte[] Derive(byte[] password, byte[] salt, int iterations, byte[] result) => extern derive_key;
  }

  class ICryptoTransform : IDisposable {
    internal const int BlockBytes = 16;
    internal byte[] key, start;
    internal PaddingMode padding;
    internal bool encrypts;

    void Dispose() {}

    byte[] TransformFinalBlock(byte[] inputBuffer, int inputOffset, int inputCount) {
      int rest = BlockBytes - inputCount % BlockBytes;
      int added = !encrypts || padding == PaddingMode.None ? 0 : padding == PaddingMode.Zeros ? rest % BlockBytes : rest;
      var bytes = new byte[inputCount + added];
      Array.Copy(inputBuffer, inputOffset, bytes, 0, inputCount);
      for (int i = inputCount; padding == PaddingMode.PKCS7 && i < bytes.Length; i++)
        bytes[i] = (byte)added;
      Transform(key, start, encrypts, bytes);
      if (!encrypts && padding == PaddingMode.PKCS7 && bytes.Length > 0)
        Array.Resize(ref bytes, bytes.Length - PaddingOf(bytes));
      return bytes;
    }

    private static int PaddingOf(byte[] bytes) {
      int size = bytes[bytes.Length - 1];
      if (size < 1 || size > BlockBytes || bytes.Skip(bytes.Length - size).Any(unit => unit != size))
        throw new CryptographicException("Padding is invalid and cannot be removed.");
      return size;
    }

    // In place. Without `start`, the blocks are not chained.
    private static void Transform(byte[] key, byte[] start, bool encrypts, byte[] bytes) => extern aes_transform;
  }

  class SymmetricAlgorithm : IDisposable {
    private byte[] key, start;

    byte[] Key { get => key = key ?? Random(32); set => key = value; }
    byte[] IV { get => start = start ?? Random(ICryptoTransform.BlockBytes); set => start = value; }
    int KeySize { get => 8 * Key.Length; set => key = Random(value / 8); }
    CipherMode Mode { get; set; } = CipherMode.CBC;
    PaddingMode Padding { get; set; } = PaddingMode.PKCS7;

    int BlockSize {
      get => 8 * ICryptoTransform.BlockBytes;
      set { Support.RequireAmong(value, "128", "block size"); }
    }

    void GenerateKey() { KeySize = KeySize; }
    void GenerateIV() { start = null; }
    ICryptoTransform CreateEncryptor() => CreateEncryptor(Key, IV);
    ICryptoTransform CreateDecryptor() => CreateDecryptor(Key, IV);
    ICryptoTransform CreateEncryptor(byte[] rgbKey, byte[] rgbIV) => Create(rgbKey, rgbIV, true);
    ICryptoTransform CreateDecryptor(byte[] rgbKey, byte[] rgbIV) => Create(rgbKey, rgbIV, false);
    void Clear() { key = start = null; }
    void Dispose() => Clear();

    private static byte[] Random(int size) => RandomNumberGenerator.Fill(new byte[size]);

    private ICryptoTransform Create(byte[] key, byte[] start, bool encrypts) =>
        new ICryptoTransform { key = key.ToArray(), start = Mode == CipherMode.ECB ? null : start.ToArray(), padding = Padding, encrypts = encrypts };
  }

  class Aes : SymmetricAlgorithm { static Aes Create() => new AesManaged(); }
  class AesManaged : Aes {}
  class AesCryptoServiceProvider : Aes {}
  class Rijndael : SymmetricAlgorithm { static Rijndael Create() => new RijndaelManaged(); }
  class RijndaelManaged : Rijndael {}

  // It transforms all of its bytes at once: on the first read, or after the last write.
  class CryptoStream : MemoryStream {
    private Stream inner;
    private ICryptoTransform transform;
    private CryptoStreamMode mode;

    CryptoStream(Stream stream, ICryptoTransform transform, CryptoStreamMode mode) {
      inner = stream;
      this.transform = transform;
      this.mode = mode;
    }

    bool HasFlushedFinalBlock { get; private set; }

    override int Read(byte[] buffer, int offset, int count) {
      if (mode == CryptoStreamMode.Read && !HasFlushedFinalBlock) {
        WriteAll(Transformed(inner.ReadRest()));
        Position = 0;
      }
      return base.Read(buffer, offset, count);
    }

    void FlushFinalBlock() {
      if (mode == CryptoStreamMode.Write && !HasFlushedFinalBlock)
        inner.WriteAll(Transformed(ToArray()));
    }

    override void Close() {
      FlushFinalBlock();
      base.Close();
      inner.Close();
    }

    private byte[] Transformed(byte[] bytes) {
      HasFlushedFinalBlock = true;
      return transform.TransformFinalBlock(bytes, 0, bytes.Length);
    }
  }
}
