using System;
using System.Globalization;
using System.Linq;
using System.Reflection;

namespace Bt
{
    // One [Config] field of a node class: its metadata, and how a load fills it in.
    internal sealed class ConfigField
    {
        readonly FieldInfo field;
        readonly ConfigAttribute config;
        readonly Converter converter;
        // Bind<>, Key<> or Out<>, and its Slot. Both are null for a plain field.
        readonly Type wrapper;
        readonly FieldInfo slot;

        public ConfigField(FieldInfo field)
        {
            this.field = field;
            config = field.GetCustomAttribute<ConfigAttribute>();
            Type type = field.FieldType;
            if (IsWrapper(type))
            {
                wrapper = type.GetGenericTypeDefinition();
                slot = type.GetField(nameof(Slot), BindingFlags.Instance | BindingFlags.NonPublic);
                type = type.GetGenericArguments()[0];
            }
            converter = new Converter(type);
        }

        public string Name => config.Name ?? Names.CamelCase(field.Name);

        bool IsVariable => wrapper == typeof(Key<>) || wrapper == typeof(Out<>);

        public static bool IsWrapper(Type type)
        {
            Type generic = type.IsGenericType ? type.GetGenericTypeDefinition() : null;
            return generic == typeof(Bind<>) || generic == typeof(Key<>) || generic == typeof(Out<>);
        }

        public string Describe(NodeBase prototype)
        {
            if (!converter.IsSupported)
                throw converter.Unsupported();
            if (field.IsStatic)
                throw new ArgumentException("It must not be static.");
            if (wrapper == null && converter.Kind == ValueKind.Object)
                throw new ArgumentException(
                    $"A tree file cannot hold a {converter.Type}. Use an array for a list, or a Bind or a Key for an object in a variable.");
            if (config.Optional && (config.Required || wrapper == null && converter.Type.IsValueType))
                throw new ArgumentException("It cannot be Optional. A field with a default can be left out.");

            Json type = config.Optional ? new Json() : null;
            Json json = new Json().Add("name", Name);
            if (IsVariable)
            {
                (type ?? json)
                    .Add("type", "variable")
                    .Add("holds", Holds(converter))
                    .Add("writes", wrapper == typeof(Out<>));
                json.Add("variableOptions", converter.Options?.All.SelectMany(Spellings));
            }
            else
            {
                AddType(type ?? json, converter);
            }
            if (type != null)
                json.Add("type", "optional").Raw("item", type.ToString());
            json.Raw("default", config.Required ? null : DefaultOf(prototype));
            json.Raw("min", double.IsNegativeInfinity(config.Min) ? null : Json.Of(AsWritten(config.Min)));
            json.Raw("max", double.IsPositiveInfinity(config.Max) ? null : Json.Of(AsWritten(config.Max)));
            json.Add("bindable", wrapper == typeof(Bind<>)).Add("description", config.Description);
            return json.Add("aliases", config.Aliases).Add("deprecated", config.Deprecated).ToString();
        }

        public void Load(NodeBase node, IntPtr root, uint index, Value value)
        {
            if (wrapper == null)
            {
                field.SetValue(node, converter.ToObject(value));
                return;
            }
            // A literal that does not fit, such as one beyond an int, is found now.
            object literal = value.HasValue ? converter.ToObject(value) : null;
            object boxed = field.GetValue(node);
            slot.SetValue(
                boxed, new Slot { Node = root, Index = index, Literal = converter.Type.IsValueType ? null : literal });
            field.SetValue(node, boxed);
        }

        string DefaultOf(NodeBase prototype)
        {
            object initial = field.GetValue(prototype);
            if (wrapper != null)
                initial = ((Slot)slot.GetValue(initial))?.Literal;
            if (initial == null)
                return config.Optional ? "null" : null;
            return IsVariable ? Json.Quote((string)initial) : Literal(initial, converter);
        }

        static string Literal(object value, Converter converter)
        {
            if (value != null && converter.Item != null)
                return Json.List(((Array)value).Cast<object>().Select(item => Literal(item, converter.Item)));
            // A designer must see 0.1f as 0.1, and not as 0.10000000149011612.
            if (value is float)
                return Json.Of(double.Parse(((float)value).ToString("R", CultureInfo.InvariantCulture),
                                            CultureInfo.InvariantCulture));
            return value is double ? Json.Of(AsWritten((double)value)) : Json.Of(converter.FromObject(value));
        }

        // Turns 0.1f into 0.1, so that a tree can have that value at the end of a range.
        static double AsWritten(double number)
        {
            if (!(Math.Abs(number) < float.MaxValue))
                return number;
            double written =
                double.Parse(number.ToString("G6", CultureInfo.InvariantCulture), CultureInfo.InvariantCulture);
            return (float)written == number ? written : number;
        }

        static string[] Spellings(EnumOptions.Option option)
        {
            return (option.Config.Aliases ?? Array.Empty<string>()).Prepend(option.Name).ToArray();
        }

        static string DescribeOption(EnumOptions.Option option)
        {
            return new Json()
                .Add("name", option.Name)
                .Add("description", option.Config.Description)
                .Add("aliases", option.Config.Aliases)
                .ToString();
        }

        static Json AddType(Json json, Converter converter)
        {
            if (converter.Options != null)
                return json.Add("type", "options")
                    .Raw("options", Json.List(converter.Options.All.Select(DescribeOption)));
            if (converter.Item != null)
                return json.Add("type", "list").Raw("item", AddType(new Json(), converter.Item).ToString());
            return json.Add("type", converter.IsInteger ? "integer" : Holds(converter));
        }

        static string Holds(Converter converter)
        {
            switch (converter.Kind)
            {
            case ValueKind.Unset:
                return "any";
            case ValueKind.Text:
                return "string";
            case ValueKind.List:
                return "array";
            default:
                return Names.CamelCase(converter.Kind.ToString());
            }
        }
    }
}
