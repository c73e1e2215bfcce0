using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;

namespace Bt
{
    // A [NodeExecutor] class, as one library has registered it.
    internal sealed unsafe class NodeType
    {
        const BindingFlags AnyMember =
            BindingFlags.Instance | BindingFlags.Static | BindingFlags.Public | BindingFlags.NonPublic;

        public readonly StateType State;
        readonly Type type;
        readonly Library library;
        readonly NodeExecutorAttribute attribute;
        readonly List<ConfigField> fields = new List<ConfigField>();
        readonly NodeBase prototype;

        public NodeType(Type type, Library library)
        {
            this.type = type;
            this.library = library;
            attribute = type.GetCustomAttribute<NodeExecutorAttribute>() ??
                        throw Invalid("It has no [NodeExecutor] attribute.");
            if (!typeof(NodeBase).IsAssignableFrom(type))
                throw Invalid(
                    "It must derive from ActionNode, ConditionNode, DecoratorNode, CompositeNode or ServiceNode.");
            if (type.IsAbstract || type.ContainsGenericParameters)
                throw Invalid("It must not be abstract or generic. Put the attribute on a class that derives from it.");
            if (type.GetConstructor(AnyMember & ~BindingFlags.Static, null, Type.EmptyTypes, null) == null)
                throw Invalid("It needs a constructor without parameters.");
            try
            {
                prototype = Create();
            }
            catch (Exception error)
            {
                throw Invalid("Its constructor failed: " + error.GetBaseException().Message, error);
            }
            State = prototype.CreateStateType();
            AddFields(type);
        }

        // Returns the classes that register themselves, in an order that is the same in every run.
        public static IEnumerable<Type> FindAll()
        {
            IEnumerable<Type> types = AppDomain.CurrentDomain.GetAssemblies().Where(MayHaveNodes).SelectMany(TypesOf);
            return types.Where(IsAutomatic).OrderBy(type => type.FullName, StringComparer.Ordinal);
        }

        static bool IsAutomatic(Type type)
        {
            return type != null && type.IsDefined(typeof(NodeExecutorAttribute), false) &&
                   !type.GetCustomAttribute<NodeExecutorAttribute>().Manual;
        }

        static bool MayHaveNodes(Assembly assembly)
        {
            Assembly own = typeof(NodeType).Assembly;
            string name = own.GetName().Name;
            try
            {
                return assembly == own ||
                       !assembly.IsDynamic && assembly.GetReferencedAssemblies().Any(other => other.Name == name);
            }
            catch (NotSupportedException)
            {
                // Some ahead-of-time compilers keep no references.
                return true;
            }
        }

        static Type[] TypesOf(Assembly assembly)
        {
            try
            {
                return assembly.GetTypes();
            }
            catch (ReflectionTypeLoadException error)
            {
                return error.Types;
            }
        }

        public void Register(ulong handle)
        {
            var callbacks = new Native.bt_node_type {
                size = (uint)sizeof(Native.bt_node_type),
                state_size = State?.PlainSize ?? 0,
                state_version = unchecked((uint)attribute.StateVersion),
            };
            NodeCallbacks.Fill(ref callbacks, State, Overrides(nameof(Executor.OnEnd)),
                               Overrides(nameof(DecoratorNode.Allows)));
            if (callbacks.allows != IntPtr.Zero != (attribute.Observes != AbortType.None))
                throw Invalid("Only a decorator can observe, and it needs both Observes and an override of Allows.");
            fixed(byte* meta = Utf8.Encode(Describe(), null))
            {
                callbacks.meta = meta;
                callbacks.user = Roots.Add(this);
                try
                {
                    library.ThrowIfFailed(Native.bt_library_register(handle, &callbacks));
                }
                catch (BtException error)
                {
                    Roots.Remove(callbacks.user);
                    throw Invalid(error.Message, error);
                }
            }
        }

        // Creates the object for one node of a tree, and returns its root.
        public IntPtr Load(Native.bt_value* values)
        {
            NodeBase node = Create();
            IntPtr root = Roots.Add(node);
            try
            {
                for (int index = 0; index < fields.Count; index++)
                {
                    try
                    {
                        fields[index].Load(node, root, (uint)index, Value.Read(values + index, library));
                    }
                    catch (InvalidCastException error)
                    {
                        throw new InvalidCastException($"`{fields[index].Name}`: {error.Message}");
                    }
                }
                node.Prepare();
                return root;
            }
            catch
            {
                Roots.Remove(root);
                throw;
            }
        }

        NodeBase Create() => (NodeBase)Activator.CreateInstance(type, true);

        void AddFields(Type owner)
        {
            if (owner.BaseType != null)
                AddFields(owner.BaseType);
            foreach (FieldInfo field in Names.FieldsOf(owner, AnyMember))
            {
                if (field.IsDefined(typeof(ConfigAttribute)))
                    fields.Add(new ConfigField(field));
                else if (field.IsPublic && ConfigField.IsWrapper(field.FieldType))
                    throw Invalid($"The field `{field.Name}` needs a [Config] attribute.");
            }
        }

        // A callback that would do nothing is left out, which saves a call from native code.
        bool Overrides(string name)
        {
            return type.GetMethods().Any(method => method.Name == name &&
                                                   method.GetBaseDefinition().DeclaringType != method.DeclaringType);
        }

        string Describe()
        {
            string[] abortTypes = { null, "self", "lower-priority", "both" };
            Json json = new Json().Add("name", attribute.Name ?? type.Name).Add("kind", prototype.Kind);
            json.Add("displayName", attribute.DisplayName).Add("category", attribute.Category);
            json.Add("description", attribute.Description).Add("aliases", attribute.Aliases);
            json.Add("deprecated", attribute.Deprecated).Add("observes", abortTypes[(int)attribute.Observes]);
            json.Add("pure", attribute.Pure).Add("decides", attribute.Decides).Add("chance", attribute.Chance);
            return json.Add("keepsState", attribute.KeepsState)
                .Raw("fields", Json.List(fields.Select(Describe)))
                .ToString();
        }

        string Describe(ConfigField field)
        {
            try
            {
                return field.Describe(prototype);
            }
            catch (Exception error) when (error is ArgumentException || error is InvalidCastException)
            {
                throw Invalid($"The field `{field.Name}`: {error.Message}");
            }
        }

        BtException Invalid(string problem, Exception cause = null)
        {
            return new BtException((cause as BtException)?.Code ?? ErrorCode.Argument,
                                   $"Cannot register {type}. {problem}", cause);
        }
    }
}
