using System;
using System.Linq;
using System.Reflection;

namespace Bt
{
    // An enum's members, as the options that files and variables name.
    internal sealed class EnumOptions
    {
        public sealed class Option
        {
            public string Name;
            public ConfigAttribute Config;
            public object Boxed;
            public ulong Bits;
        }

        public readonly Option[] All;
        readonly Type type;

        public EnumOptions(Type type)
        {
            this.type = type;
            All = Array.ConvertAll(Names.FieldsOf(type, BindingFlags.Public | BindingFlags.Static), Describe);
        }

        static Option Describe(FieldInfo member)
        {
            ConfigAttribute config = member.GetCustomAttribute<ConfigAttribute>() ?? new ConfigAttribute();
            object boxed = member.GetValue(null);
            return new Option { Name = config.Name ?? Names.CamelCase(member.Name), Config = config, Boxed = boxed,
                                Bits = BitsOf(boxed) };
        }

        // The enum's own bytes, followed by zeros.
        public static ulong BitsOf(object boxed) => Convert.ToUInt64(Enum.Format(boxed.GetType(), boxed, "X"), 16);

        public string NameOf(ulong bits)
        {
            foreach (Option option in All)
            {
                if (option.Bits == bits)
                    return option.Name;
            }
            throw new InvalidCastException($"The value {bits} of {type} has no name.");
        }

        public Option Find(string text)
        {
            foreach (Option option in All)
            {
                if (option.Name == text)
                    return option;
            }
            foreach (Option option in All)
            {
                if (Names.AreAlike(option.Name, text))
                    return option;
                foreach (string alias in option.Config.Aliases ?? Array.Empty<string>())
                {
                    if (Names.AreAlike(alias, text))
                        return option;
                }
            }
            throw new InvalidCastException(
                $"`{text}` is none of the options {string.Join(", ", All.Select(one => one.Name))}.");
        }
    }
}
