using System;
using System.Text;

namespace Bt
{
    // Lays out a name and a value for the library, in a buffer that the caller has pinned.
    internal unsafe struct Packer
    {
        const int MaxLevels = 128;
        const int MaxKeptWords = 1 << 16;

        // The library copies what it is given before it calls back, so one buffer serves a thread.
        [ThreadStatic]
        static ulong[] kept;

        readonly Library library;
        readonly ulong* end;
        ulong* next;

        public Packer(ulong* buffer, int words, Library library)
        {
            this.library = library;
            next = buffer;
            end = buffer + words;
        }

        public static ulong[] BufferFor(string name, Value value)
        {
            int words = checked(WordsOf(Utf8.CheckName(name, nameof(name))) + WordsOf(value, 0));
            if (words > MaxKeptWords)
                return new ulong[words];
            ulong[] buffer = kept;
            return buffer != null && buffer.Length >= words ? buffer : kept = new ulong[words * 2];
        }

        static int WordsOf(string text) => Encoding.UTF8.GetByteCount(text) / sizeof(ulong) + 1;

        static int WordsOf(Value value, int level)
        {
            int words = sizeof(Native.bt_value) / sizeof(ulong);
            if (value.Kind == ValueKind.Text || value.Kind == ValueKind.Json)
                return words + WordsOf((string)value.Reference);
            if (value.Kind != ValueKind.List)
                return words;
            if (level == MaxLevels)
                throw new BtException(ErrorCode.Value, $"the list is nested more than {MaxLevels} levels deep");
            foreach (Value item in (Value[])value.Reference)
                words = checked(words + WordsOf(item, level + 1));
            return words;
        }

        public Native.bt_text Text(string text)
        {
            int words = WordsOf(text);
            var bytes = (byte*)Take(words);
            int length;
            fixed(char* letters = text)
            {
                length = Encoding.UTF8.GetBytes(letters, text.Length, bytes, words * sizeof(ulong));
            }
            bytes[length] = 0;
            return new Native.bt_text { data = bytes, length = (UIntPtr)length };
        }

        public Native.bt_value* Pack(Value value)
        {
            Native.bt_value* packed = TakeValues(1);
            Write(value, packed);
            return packed;
        }

        void Write(Value value, Native.bt_value* packed)
        {
            packed->type = (int)value.Kind;
            packed->@as.vector = value.Numbers;
            switch (value.Kind)
            {
            case ValueKind.Boolean:
                packed->@as.boolean = (int)value.Numbers.X;
                break;
            case ValueKind.Entity:
                packed->@as.entity = value.EntityId;
                break;
            case ValueKind.Text:
            case ValueKind.Json:
                packed->@as.text = Text((string)value.Reference);
                break;
            case ValueKind.Object:
                packed->@as.pointer = library.Objects.IdOf(value.Reference);
                break;
            case ValueKind.List:
                var items = (Value[])value.Reference;
                packed->@as.list.items = TakeValues(items.Length);
                packed->@as.list.count = (UIntPtr)items.Length;
                for (int index = 0; index < items.Length; index++)
                    Write(items[index], packed->@as.list.items + index);
                break;
            }
        }

        Native.bt_value* TakeValues(int count)
        {
            return (Native.bt_value*)Take(checked(count * (sizeof(Native.bt_value) / sizeof(ulong))));
        }

        ulong* Take(int words)
        {
            if (words > end - next)
                throw new InvalidOperationException("A list was changed while it was being written.");
            next += words;
            return next - words;
        }
    }
}
