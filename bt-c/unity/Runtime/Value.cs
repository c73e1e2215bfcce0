using System;
using System.Globalization;

namespace Bt
{
    /// <summary>What a <see cref="Value"/> holds. Later releases may add kinds.</summary>
    public enum ValueKind
    {
        /// <summary>No value. Writing this unsets a variable.</summary>
        Unset = 0,
        /// <summary>Null, which is also what a despawned entity and a released object become.</summary>
        Null = 1,
        /// <summary>True or false.</summary>
        Boolean = 2,
        /// <summary>A number. A variable accepts only finite ones.</summary>
        Number = 3,
        /// <summary>A string, or an enum's option.</summary>
        Text = 4,
        /// <summary>A <see cref="Vec2"/>.</summary>
        Vector2 = 5,
        /// <summary>A <see cref="Vec3"/>.</summary>
        Vector3 = 6,
        /// <summary>An <see cref="Bt.Entity"/>.</summary>
        Entity = 7,
        /// <summary>A list of values.</summary>
        List = 8,
        /// <summary>JSON text. Any JSON can be written this way, and a JSON object is read this way.</summary>
        Json = 9,
        /// <summary>An object of the game's. It is not saved. See <see cref="Library.Release"/>.</summary>
        Object = 10,
    }

    /// <summary>The value of a variable, a field or an event. The default is unset.</summary>
    /// <remarks>
    /// It converts to and from <c>bool</c>, <c>int</c>, <c>long</c>, <c>float</c>, <c>double</c>, <c>string</c>,
    /// <see cref="Vec2"/>, <see cref="Vec3"/>, <see cref="Entity"/>, enums, classes, and arrays of these.
    /// </remarks>
    /// <example><code>
    /// Value hit = new Value[] { target, 12.5 };
    /// double damage = hit.As&lt;Value[]&gt;()[1].As&lt;double&gt;();
    /// </code></example>
    public readonly unsafe struct Value
    {
        // A boolean or a number is in X.
        internal readonly Vec3 Numbers;
        internal readonly ulong EntityId;
        // A string, a Value[] or an object of the game's.
        internal readonly object Reference;

        internal Value(ValueKind kind, Vec3 numbers = default(Vec3), ulong entityId = 0, object reference = null)
        {
            Kind = kind;
            Numbers = numbers;
            EntityId = entityId;
            Reference = reference;
        }

        /// <summary>The null value.</summary>
        public static Value Null => new Value(ValueKind.Null);

        /// <summary>What it holds.</summary>
        public ValueKind Kind { get; }

        /// <summary>Whether it is neither unset nor null.</summary>
        public bool HasValue => Kind > ValueKind.Null;

        /// <summary>Converts a boolean.</summary>
        public static implicit operator Value(bool value)
        {
            return new Value(ValueKind.Boolean, new Vec3 { X = Convert.ToDouble(value) });
        }

        /// <summary>Converts a number.</summary>
        public static implicit operator Value(double value) => new Value(ValueKind.Number, new Vec3(value, 0, 0));

        /// <summary>Converts a string.</summary>
        public static implicit operator Value(string value) => Referring(ValueKind.Text, value);

        /// <summary>Converts a vector.</summary>
        public static implicit operator Value(Vec2 value)
        {
            return new Value(ValueKind.Vector2, new Vec3(value.X, value.Y, 0));
        }

        /// <summary>Converts a vector.</summary>
        public static implicit operator Value(Vec3 value) => new Value(ValueKind.Vector3, value);

        /// <summary>Converts an entity.</summary>
        public static implicit operator Value(Entity value) => new Value(ValueKind.Entity, entityId: value.Id);

        /// <summary>Converts a list. The array is not copied until the value is written.</summary>
        public static implicit operator Value(Value[] value) => Referring(ValueKind.List, value);

        /// <summary>Wraps JSON text, which is checked when the value is written.</summary>
        public static Value FromJson(string json) => Referring(ValueKind.Json, json);

        /// <summary>Converts any supported type, including an enum or an object of the game's.</summary>
        /// <exception cref="InvalidCastException">The type is not supported, or an enum's value has no name.</exception>
        public static Value From<T>(T value)
        {
            Converter converter = Converter<T>.Instance;
            if (converter.IsPlain)
            {
                Vec3 bytes = default(Vec3);
                Memory.At<T>(&bytes) = value;
                return converter.FromBytes(&bytes);
            }
            return Converter<T>.ToValue != null ? Converter<T>.ToValue(value) : converter.FromObject(value);
        }

        /// <summary>Converts to any supported type. Unset and null become null for a class or an array.</summary>
        /// <exception cref="InvalidCastException">The value is not of that type.</exception>
        public T As<T>()
        {
            Converter converter = Converter<T>.Instance;
            if (converter.IsPlain)
            {
                Vec3 bytes = default(Vec3);
                converter.ToBytes(this, &bytes);
                return Memory.At<T>(&bytes);
            }
            return Converter<T>.FromValue != null ? Converter<T>.FromValue(this) : (T)converter.ToObject(this);
        }

        /// <summary>Returns the value as text for a log.</summary>
        public override string ToString()
        {
            switch (Kind)
            {
            case ValueKind.Unset:
                return "unset";
            case ValueKind.Boolean:
                return Numbers.X != 0 ? "true" : "false";
            case ValueKind.Number:
                return Numbers.X.ToString("R", CultureInfo.InvariantCulture);
            case ValueKind.Vector2:
                return new Vec2(Numbers.X, Numbers.Y).ToString();
            case ValueKind.Vector3:
                return Numbers.ToString();
            case ValueKind.Entity:
                return new Entity(EntityId).ToString();
            case ValueKind.List:
                var items = (Value[])Reference;
                var texts = new string[items.Length];
                // A list may contain itself, and that must end in an exception.
                System.Runtime.CompilerServices.RuntimeHelpers.EnsureSufficientExecutionStack();
                for (int index = 0; index < items.Length; index++)
                    texts[index] = items[index].ToString();
                return "[" + string.Join(", ", texts) + "]";
            default:
                return Reference?.ToString() ?? "null";
            }
        }

        internal static Value Referring(ValueKind kind, object reference)
        {
            return reference == null ? Null : new Value(kind, reference: reference);
        }

        internal static Value Read(Native.bt_value* value, Library library)
        {
            var kind = (ValueKind)value->type;
            switch (kind)
            {
            case ValueKind.Unset:
                return default(Value);
            case ValueKind.Boolean:
                return value->@as.boolean != 0;
            case ValueKind.Number:
            case ValueKind.Vector2:
            case ValueKind.Vector3:
                return new Value(kind, value->@as.vector);
            case ValueKind.Entity:
                return new Entity(value->@as.entity);
            case ValueKind.Text:
            case ValueKind.Json:
                return Referring(kind, Utf8.Decode(value->@as.text));
            case ValueKind.List:
                int count = (int)value->@as.list.count;
                Value[] items = count == 0 ? Array.Empty<Value>() : new Value[count];
                for (int index = 0; index < count; index++)
                    items[index] = Read(value->@as.list.items + index, library);
                return items;
            case ValueKind.Object:
                return Referring(kind, library.Objects.Find(value->@as.pointer));
            default:
                return Null;
            }
        }
    }
}
