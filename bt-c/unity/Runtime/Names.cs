using System;
using System.Reflection;

namespace Bt
{
    // How the names of C# members appear in tree files.
    internal static class Names
    {
        // `MaxHealth`, `_maxHealth` and `m_MaxHealth` become `maxHealth`, and `HPLimit` becomes `hpLimit`.
        public static string CamelCase(string name)
        {
            char[] letters = (name.StartsWith("m_", StringComparison.Ordinal) ? name.Substring(2) : name)
                                 .TrimStart('_')
                                 .ToCharArray();
            for (int index = 0; index < letters.Length && char.IsUpper(letters[index]); index++)
            {
                if (index > 0 && index + 1 < letters.Length && char.IsLower(letters[index + 1]))
                    break;
                letters[index] = char.ToLowerInvariant(letters[index]);
            }
            return new string(letters);
        }

        // Ignores case and separators, as the loader does.
        public static bool AreAlike(string left, string right)
        {
            for (int l = 0, r = 0;; l++, r++)
            {
                while (l < left.Length && IsSeparator(left[l]))
                    l++;
                while (r < right.Length && IsSeparator(right[r]))
                    r++;
                if (l == left.Length || r == right.Length)
                    return l == left.Length && r == right.Length;
                if (char.ToLowerInvariant(left[l]) != char.ToLowerInvariant(right[r]))
                    return false;
            }
        }

        static bool IsSeparator(char letter) => letter == '_' || letter == '-' || char.IsWhiteSpace(letter);

        // Reflection promises no order, but tokens follow the source.
        public static FieldInfo[] FieldsOf(Type type, BindingFlags flags)
        {
            FieldInfo[] fields = type.GetFields(flags | BindingFlags.DeclaredOnly);
            try
            {
                var sorted = (FieldInfo[])fields.Clone();
                Array.Sort(sorted, (left, right) => left.MetadataToken.CompareTo(right.MetadataToken));
                return sorted;
            }
            catch (InvalidOperationException)
            {
                // Some ahead-of-time compilers keep no tokens.
                return fields;
            }
        }
    }
}
