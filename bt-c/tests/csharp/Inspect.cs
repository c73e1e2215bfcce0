// Reads the package's assembly. `api` lists what is public, `layouts` writes C that asserts the layout of each
// struct, and `calls HEADER` checks the imports and the callbacks.

using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Runtime.InteropServices;
using System.Text.RegularExpressions;
using Bt;

static class Inspect
{
    const BindingFlags Declared = BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.Instance |
                                  BindingFlags.Static | BindingFlags.DeclaredOnly;

    static readonly Assembly package = typeof(Library).Assembly;
    static readonly Type native = package.GetType("Bt.Native", true);

    static void Main(string[] arguments)
    {
        if (arguments[0] == "api")
        {
            foreach (Type type in package.GetExportedTypes().OrderBy(type => type.FullName, StringComparer.Ordinal))
                List(type);
        }
        else if (arguments[0] == "layouts")
        {
            WriteLayouts();
        }
        else
        {
            CheckImports(Regex.Replace(File.ReadAllText(arguments[1]), "//.*", ""));
            CheckCallbacks();
        }
    }

    static void Require(bool holds, string problem)
    {
        if (!holds)
            throw new Exception(problem);
    }

    static bool Has(MemberInfo member, string attribute)
    {
        return member.CustomAttributes.Any(one => one.AttributeType.Name == attribute + "Attribute");
    }

    static string Join(IEnumerable<string> items) => string.Join(", ", items);

    static string Name(Type type)
    {
        if (type.HasElementType)
            return Name(type.GetElementType()) + (type.IsArray ? "[]" : "");
        return type.Name.Split('`') [0] + Generics(type.GetGenericArguments());
    }

    static string Generics(Type[] types) => types.Length == 0 ? "" : $"<{Join(types.Select(Name))}>";

    static string Constraints(Type[] parameters)
    {
        string all = "";
        foreach (Type parameter in parameters)
        {
            GenericParameterAttributes flags = parameter.GenericParameterAttributes;
            IEnumerable<string> bounds = parameter.GetGenericParameterConstraints().Select(Name);
            string text = Join(flags == 0 ? bounds : bounds.Append(flags.ToString()));
            all += text == "" ? "" : $" where {parameter.Name} : {text}";
        }
        return all;
    }

    static string Describe(ParameterInfo parameter)
    {
        string mode = parameter.IsOut ? "out " : parameter.ParameterType.IsByRef ? "ref " : "";
        string text = $"{mode}{Name(parameter.ParameterType)} {parameter.Name}";
        object fallback = parameter.IsOptional ? parameter.RawDefaultValue ?? "default" : null;
        return fallback == null ? text : FormattableString.Invariant($"{text} = {fallback}");
    }

    static string Describe(MethodBase method)
    {
        string access = method.IsPublic ? "" : "protected ";
        string mode = method.IsStatic ? "static " : method.IsVirtual && !method.IsFinal ? "virtual " : "";
        string parameters = $"({Join(method.GetParameters().Select(Describe))})";
        if (method.IsConstructor)
            return access + "new" + parameters;
        Type[] generics = method.GetGenericArguments();
        return $"{access}{(method.IsAbstract ? "abstract " : mode)}{Name(((MethodInfo)method).ReturnType)} " +
               $"{method.Name}{Generics(generics)}{parameters}{Constraints(generics)}";
    }

    static string Describe(FieldInfo field)
    {
        if (field.IsLiteral)
            return $"{field.Name} = {field.GetRawConstantValue()}";
        return $"{(field.IsStatic ? "static " : "")}{(field.IsInitOnly ? "readonly " : "")}" +
               $"{Name(field.FieldType)} {field.Name}";
    }

    static string KindOf(Type type)
    {
        if (type.IsEnum || type.IsInterface)
            return type.IsEnum ? "enum" : "interface";
        if (type.IsValueType)
            return (Has(type, "IsReadOnly") ? "readonly " : "") + (Has(type, "IsByRefLike") ? "ref struct" : "struct");
        return type.IsAbstract ? "abstract class" : type.IsSealed ? "sealed class" : "class";
    }

    static void List(Type type)
    {
        IEnumerable<Type> bases = type.GetInterfaces().Except(type.BaseType?.GetInterfaces() ?? Type.EmptyTypes);
        if (type.IsClass && type.BaseType != typeof(object))
            bases = bases.Prepend(type.BaseType);
        string parents = bases.Any() ? " : " + Join(bases.Select(Name)) : "";
        Console.WriteLine(
            $"{KindOf(type)} {type.Namespace}.{Name(type)}{parents}{Constraints(type.GetGenericArguments())}");
        var methods = type.GetMembers(Declared).OfType<MethodBase>();
        var fields = type.GetFields(Declared).Where(field => !field.IsSpecialName);
        var lines = methods.Where(one => one.IsPublic || one.IsFamily || one.IsFamilyOrAssembly).Select(Describe);
        lines = lines.Concat(fields.Where(one => one.IsPublic || one.IsFamily).Select(Describe));
        foreach (string line in lines.OrderBy(text => text, StringComparer.Ordinal))
            Console.WriteLine("    " + line);
    }

    static void Assert(string expression, object value)
    {
        Console.WriteLine($"_Static_assert(({expression}) == {value}, \"C# has {value}\");");
    }

    static void AssertEnum<T>(string prefix)
    {
        foreach (T value in Enum.GetValues(typeof(T)))
        {
            string name = Regex.Replace(value.ToString(), "(?<=.)[A-Z]", "_$0").ToUpperInvariant();
            Assert(prefix + (name == "OBJECT" ? "POINTER" : name), Convert.ToInt32(value));
        }
    }

    static void WriteLayouts()
    {
        Console.WriteLine("#include <bt.h>");
        foreach (Type type in native.GetNestedTypes())
        {
            Assert($"sizeof({type.Name})", Marshal.SizeOf(type));
            foreach (FieldInfo field in type.GetFields())
            {
                Assert($"offsetof({type.Name}, {field.Name})", Marshal.OffsetOf(type, field.Name));
                Assert($"sizeof((({type.Name} *)0)->{field.Name})",
                       field.FieldType.IsPointer ? IntPtr.Size : Marshal.SizeOf(field.FieldType));
            }
        }
        foreach (FieldInfo constant in native.GetFields())
            Assert(constant.Name, constant.GetRawConstantValue());
        AssertEnum<Status>("BT_");
        AssertEnum<Ending>("BT_");
        AssertEnum<ValueKind>("BT_");
        AssertEnum<ErrorCode>("BT_ERROR_");
        AssertEnum<MessageKind>("BT_MESSAGE_");
        AssertEnum<MessageLevel>("BT_LEVEL_");
    }

    // Returns the name that .NET has for a type of the header.
    static string Translate(string type, string header)
    {
        type = Regex.Replace(type, @"\b(const|struct)\b|\s", "");
        if (type.EndsWith("*", StringComparison.Ordinal))
            return Translate(type.TrimEnd('*'), header) + "*";
        Match alias = Regex.Match(header, $@"typedef (\w+) {type};");
        if (alias.Success)
            return Translate(alias.Groups[1].Value, header);
        string[] names = { "char",  "Byte",     "void",   "Byte",     "double", "Double", "int32_t",
                           "Int32", "uint32_t", "UInt32", "uint64_t", "UInt64", "size_t", "UIntPtr" };
        int index = Array.IndexOf(names, type);
        return index < 0 ? type : names[index + 1];
    }

    static void CheckImports(string header)
    {
        MatchCollection functions =
            Regex.Matches(header, @"^(bt_result |const char \*)(\w+)\(([^)]*)\);", RegexOptions.Multiline);
        Require(functions.Count == native.GetMethods(Declared).Length, "Native.cs and bt.h have other functions.");
        foreach (Match function in functions)
        {
            string name = function.Groups[2].Value;
            MethodInfo method = native.GetMethod(name) ?? throw new Exception($"Native.cs lacks {name}.");
            var wanted = function.Groups[3].Value.Split(',').Where(text => text != "void");
            wanted = wanted.Select(text => Regex.Replace(text, @"\w+$", "")).Append(function.Groups[1].Value);
            string inC = Join(wanted.Select(type => Translate(type, header)));
            var found = method.GetParameters().Append(method.ReturnParameter);
            string inCSharp = Join(found.Select(parameter => parameter.ParameterType.Name));
            Require(inC == inCSharp, $"{name} has ({inC}) in bt.h, and ({inCSharp}) in Native.cs.");
        }
    }

    static void CheckCallbacks()
    {
        // Their static fields create the function pointers.
        foreach (Type type in package.GetTypes().Where(type => type.Name.EndsWith("Callbacks")))
            System.Runtime.CompilerServices.RuntimeHelpers.RunClassConstructor(type.TypeHandle);
        var all = (List<Delegate>)package.GetType("Bt.Callbacks").GetField("delegates", Declared).GetValue(null);
        Require(all.Count > 0, "There are no callbacks.");
        foreach (Delegate callback in all)
        {
            MethodInfo method = callback.Method;
            var marks = method.CustomAttributes.Where(one => one.AttributeType.Name == "MonoPInvokeCallbackAttribute");
            Require(method.IsStatic && marks.Any(mark => callback.GetType().Equals(mark.ConstructorArguments[0].Value)),
                    $"{method.Name} must be static, and have MonoPInvokeCallback with its delegate's type.");
            var pointer = callback.GetType().GetCustomAttribute<UnmanagedFunctionPointerAttribute>();
            Require(pointer?.CallingConvention == CallingConvention.Cdecl, $"{method.Name} must be cdecl.");
        }
    }
}
