using System;

namespace Bt
{
    // Converts between one C# type and Value. It is not generic, so that reflection can use it
    // for any field without needing code that an ahead-of-time compiler has not seen.
    internal sealed unsafe class Converter
    {
        const double MaxExactInteger = 9007199254740992;

        // Unset for Value itself, and for a type that is not supported.
        public readonly ValueKind Kind;
        public readonly Type Type;
        // Whether it is a struct of at most 24 bytes without references.
        public readonly bool IsPlain;
        public readonly Converter Item;
        public readonly EnumOptions Options;
        readonly TypeCode code;

        public Converter(Type type)
        {
            Type = type;
            code = Type.GetTypeCode(type);
            Options = type.IsEnum ? new EnumOptions(type) : null;
            Item = type.IsArray && type.GetArrayRank() == 1 ? new Converter(type.GetElementType()) : null;
            Kind = FindKind();
            IsPlain = type.IsValueType && Kind != ValueKind.Unset;
        }

        public bool IsSupported => Kind != ValueKind.Unset || Type == typeof(Value);

        public bool IsInteger => Kind == ValueKind.Number && (code == TypeCode.Int32 || code == TypeCode.Int64);

        ValueKind FindKind()
        {
            if (Type.IsEnum || Type == typeof(string))
                return ValueKind.Text;
            if (Type == typeof(bool))
                return ValueKind.Boolean;
            if (Type == typeof(double) || Type == typeof(float) || Type == typeof(int) || Type == typeof(long))
                return ValueKind.Number;
            if (Type == typeof(Vec2))
                return ValueKind.Vector2;
            if (Type == typeof(Vec3))
                return ValueKind.Vector3;
            if (Type == typeof(Entity))
                return ValueKind.Entity;
            if (Type.IsArray)
                return Item != null && Item.IsSupported ? ValueKind.List : ValueKind.Unset;
            return Type.IsValueType || Type.IsPointer ? ValueKind.Unset : ValueKind.Object;
        }

        public Value FromBytes(void* bytes)
        {
            switch (Kind)
            {
            case ValueKind.Boolean:
                return *(bool*)bytes;
            case ValueKind.Text:
                return Options.NameOf(*(ulong*)bytes);
            case ValueKind.Entity:
                return *(Entity*)bytes;
            case ValueKind.Number:
                if (code == TypeCode.Single)
                    return *(float*)bytes;
                if (code == TypeCode.Int32)
                    return *(int*)bytes;
                return code == TypeCode.Int64 ? Exactly(*(long*)bytes) : *(double*)bytes;
            default:
                return new Value(Kind, *(Vec3*)bytes);
            }
        }

        public void ToBytes(Value value, void* bytes)
        {
            if (value.Kind != Kind)
                throw Mismatch(value);
            switch (Kind)
            {
            case ValueKind.Boolean:
                *(bool*)bytes = value.Numbers.X != 0;
                break;
            case ValueKind.Text:
                *(ulong*)bytes = Options.Find((string)value.Reference).Bits;
                break;
            case ValueKind.Entity:
                *(ulong*)bytes = value.EntityId;
                break;
            case ValueKind.Number:
                if (code == TypeCode.Single)
                    *(float*)bytes = (float)value.Numbers.X;
                else if (code == TypeCode.Int32)
                    *(int*)bytes = (int)Whole(value, int.MinValue, int.MaxValue);
                else if (code == TypeCode.Int64)
                    *(long*)bytes = (long)Whole(value, -MaxExactInteger, MaxExactInteger);
                else
                    *(double*)bytes = value.Numbers.X;
                break;
            default:
                *(Vec3*)bytes = value.Numbers;
                break;
            }
        }

        public Value FromObject(object source)
        {
            if (!IsSupported)
                throw Unsupported();
            if (source == null || Kind == ValueKind.Object || source is string || source is Value[])
                return Value.Referring(Kind, source);
            if (Options != null)
                return Options.NameOf(EnumOptions.BitsOf(source));
            switch (Kind)
            {
            case ValueKind.Boolean:
                return (bool)source;
            case ValueKind.Number:
                return source is long ? Exactly((long)source) : Convert.ToDouble(source);
            case ValueKind.Vector2:
                return (Vec2)source;
            case ValueKind.Vector3:
                return (Vec3)source;
            case ValueKind.Entity:
                return (Entity)source;
            case ValueKind.List:
                var array = (Array)source;
                var items = new Value[array.Length];
                for (int index = 0; index < items.Length; index++)
                    items[index] = Item.FromObject(array.GetValue(index));
                return items;
            default:
                return (Value)source;
            }
        }

        public object ToObject(Value value)
        {
            if (!IsSupported)
                throw Unsupported();
            if (Type == typeof(Value))
                return value;
            if (!value.HasValue && !IsPlain)
                return null;
            if (value.Kind != Kind && !(value.Kind == ValueKind.Json && Type == typeof(string)))
                throw Mismatch(value);
            if (Options != null)
                return Options.Find((string)value.Reference).Boxed;
            switch (Kind)
            {
            case ValueKind.Boolean:
                return value.As<bool>();
            case ValueKind.Number:
                if (code == TypeCode.Single)
                    return value.As<float>();
                if (code == TypeCode.Int32)
                    return value.As<int>();
                if (code == TypeCode.Int64)
                    return value.As<long>();
                return value.As<double>();
            case ValueKind.Vector2:
                return value.As<Vec2>();
            case ValueKind.Vector3:
                return value.As<Vec3>();
            case ValueKind.Entity:
                return value.As<Entity>();
            case ValueKind.List:
                var items = (Value[])value.Reference;
                if (Type == typeof(Value[]))
                    return items;
                Array array = Array.CreateInstance(Item.Type, items.Length);
                for (int index = 0; index < items.Length; index++)
                    array.SetValue(Item.ToObject(items[index]), index);
                return array;
            default:
                return Type.IsInstanceOfType(value.Reference) ? value.Reference : throw Mismatch(value);
            }
        }

        public InvalidCastException Unsupported()
        {
            return new InvalidCastException(
                $"{Type} is not supported. Use bool, int, long, float, double, string, Vec2, Vec3, " +
                "Entity, Value, an enum, a class, or an array of these.");
        }

        InvalidCastException Mismatch(Value value)
        {
            return new InvalidCastException($"The value {value} ({value.Kind}) cannot be read as {Type}.");
        }

        double Whole(Value value, double least, double most)
        {
            double number = value.Numbers.X;
            return number >= least && number <= most && Math.Floor(number) == number ? number : throw Mismatch(value);
        }

        static double Exactly(long number)
        {
            if (number < -(long)MaxExactInteger || number > (long)MaxExactInteger)
                throw new InvalidCastException(
                    $"{number} is beyond 2^53, and a number would round it. Use an Entity or a string.");
            return number;
        }
    }

    internal static class Converter<T>
    {
        public static readonly Converter Instance = new Converter(typeof(T));
        // These are null unless T is Value, which a cast through object would box.
        public static readonly Func<T, Value> ToValue = (object) new Func<Value, Value>(Same) as Func<T, Value>;
        public static readonly Func<Value, T> FromValue = (object) new Func<Value, Value>(Same) as Func<Value, T>;

        static Value Same(Value value) => value;
    }
}
