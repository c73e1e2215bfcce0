using System;
using System.Text;

namespace Bt
{
    // Converts between strings and the library's text.
    internal static unsafe class Utf8
    {
        const int CacheSlots = 1024;
        const int CacheWays = 4;
        const int MaxCachedBytes = 256;

        sealed class Entry
        {
            public byte[] Bytes;
            public string Text;
        }

        // Names and options are read in every tick, and must not become garbage each time.
        [ThreadStatic]
        static Entry[] cache;

        // The result ends with a NUL, so even an empty text has an address.
        public static byte[] Encode(string text, string parameter)
        {
            if (text == null)
                throw new ArgumentNullException(parameter);
            var bytes = new byte[Encoding.UTF8.GetByteCount(text) + 1];
            Encoding.UTF8.GetBytes(text, 0, text.Length, bytes, 0);
            return bytes;
        }

        public static byte[] EncodeName(string name, string parameter) => Encode(CheckName(name, parameter), parameter);

        public static byte[] EncodeMessage(string message) => Encode((message ?? "").Replace("\0", "\\0"), null);

        // A NUL would cut a name short, and it would then mean something else.
        public static string CheckName(string name, string parameter)
        {
            if (name == null)
                throw new ArgumentNullException(parameter);
            if (name.IndexOf('\0') >= 0)
                throw new ArgumentException("The text contains a NUL character.", parameter);
            return name;
        }

        public static string Decode(byte* text)
        {
            int length = 0;
            while (text[length] != 0)
                length++;
            return Encoding.UTF8.GetString(text, length);
        }

        public static string Decode(Native.bt_text text)
        {
            int length = checked((int)text.length);
            if (length > MaxCachedBytes)
                return Encoding.UTF8.GetString(text.data, length);

            uint hash = 2166136261;
            for (int index = 0; index < length; index++)
                hash = unchecked((hash ^ text.data[index]) * 16777619);
            Entry[] entries = cache ?? (cache = new Entry[CacheSlots + CacheWays]);
            int first = (int)((hash ^ (hash >> 16)) % CacheSlots);
            var bytes = new ReadOnlySpan<byte>(text.data, length);
            for (int slot = first; slot < first + CacheWays; slot++)
            {
                if (entries[slot] != null && bytes.SequenceEqual(new ReadOnlySpan<byte>(entries[slot].Bytes)))
                    return entries[slot].Text;
            }
            Array.Copy(entries, first, entries, first + 1, CacheWays - 1);
            entries[first] = new Entry { Bytes = bytes.ToArray(), Text = Encoding.UTF8.GetString(text.data, length) };
            return entries[first].Text;
        }
    }
}
