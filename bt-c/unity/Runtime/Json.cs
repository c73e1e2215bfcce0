using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Text;

namespace Bt
{
    // Writes one JSON object of a node's metadata.
    internal sealed class Json
    {
        readonly List<string> members = new List<string>();

        public static string Quote(string text)
        {
            if (text == null)
                return null;
            var quoted = new StringBuilder("\"");
            foreach (char letter in text)
            {
                if (letter < ' ' || letter == '"' || letter == '\\')
                    quoted.Append("\\u").Append(((int)letter).ToString("x4", CultureInfo.InvariantCulture));
                else
                    quoted.Append(letter);
            }
            return quoted.Append('"').ToString();
        }

        public static string List(IEnumerable<string> items) => "[" + string.Join(",", items) + "]";

        public static string Of(Value value)
        {
            switch (value.Kind)
            {
            case ValueKind.Unset:
                return "null";
            case ValueKind.Text:
                return Quote((string)value.Reference);
            case ValueKind.Number:
                if (double.IsNaN(value.Numbers.X) || double.IsInfinity(value.Numbers.X))
                    throw new ArgumentException("A number in a tree file must be finite.");
                return value.ToString();
            case ValueKind.Vector2:
            case ValueKind.Vector3:
                Json vector = new Json().Raw("x", Of(value.Numbers.X)).Raw("y", Of(value.Numbers.Y));
                return vector.Raw("z", value.Kind == ValueKind.Vector3 ? Of(value.Numbers.Z) : null).ToString();
            case ValueKind.List:
                var items = new List<string>();
                foreach (Value item in (Value[])value.Reference)
                    items.Add(Of(item));
                return List(items);
            case ValueKind.Object:
                throw new ArgumentException("An object of the game's cannot be a default.");
            default:
                return value.ToString();
            }
        }

        // Each of these leaves out a member that is null or false.
        public Json Raw(string key, string json)
        {
            if (json != null)
                members.Add(Quote(key) + ":" + json);
            return this;
        }

        public Json Add(string key, string text) => Raw(key, Quote(text));

        public Json Add(string key, bool flag) => flag ? Raw(key, "true") : this;

        public Json Add(string key, IEnumerable<string> texts)
        {
            return Raw(key, texts == null ? null : List(texts.Select(Quote)));
        }

        public override string ToString() => "{" + string.Join(",", members) + "}";
    }
}
