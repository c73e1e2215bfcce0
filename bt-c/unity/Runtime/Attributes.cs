using System;

namespace Bt
{
    /// <summary>What an observer interrupts when its answer changes.</summary>
    public enum AbortType
    {
        /// <summary>Nothing.</summary>
        None,
        /// <summary>Its own branch, when it stops holding.</summary>
        Self,
        /// <summary>Later branches of the Selectors above it, when it starts to hold.</summary>
        LowerPriority,
        /// <summary>Both of those.</summary>
        Both,
    }

    /// <summary>
    /// Makes a class a node type, which each new <see cref="Library"/> finds. Its base class is its kind, such as
    /// <see cref="ActionNode"/>, and it needs a constructor without parameters.
    /// </summary>
    /// <example><code>
    /// [NodeExecutor(Category = "Combat")]
    /// class IsHurt : ConditionNode
    /// {
    ///     [Config] public Bind&lt;double&gt; Health;
    ///     [Config(Min = 0)] public double Below = 50;
    ///
    ///     public override bool Check(Context context) => context.Get(Health) &lt; Below;
    /// }
    /// </code></example>
    [AttributeUsage(AttributeTargets.Class, Inherited = false)]
    public sealed class NodeExecutorAttribute : Linking.PreserveAttribute
    {
        /// <summary>The <c>type</c> in tree files. The default is the name of the class.</summary>
        public string Name { get; set; }

        /// <summary>The name in an editor's palette.</summary>
        public string DisplayName { get; set; }

        /// <summary>The group in an editor's palette.</summary>
        public string Category { get; set; }

        /// <summary>What it does, for designers.</summary>
        public string Description { get; set; }

        /// <summary>Former names that files may still use.</summary>
        public string[] Aliases { get; set; }

        /// <summary>If set, each use of the node is a load warning with this advice.</summary>
        public string Deprecated { get; set; }

        /// <summary>Declares that it depends only on sent events and on the variables that its fields name.</summary>
        public bool Pure { get; set; }

        /// <summary>Declares that it has no effect on the game, so starting it aborts no running branch.</summary>
        public bool Decides { get; set; }

        /// <summary>Declares that it calls <see cref="Context.Random"/>, and so cannot be an observer.</summary>
        public bool Chance { get; set; }

        /// <summary>The abort types that a decorator can have. It must then override <c>Allows</c>.</summary>
        public AbortType Observes { get; set; }

        /// <summary>Keeps the state for as long as the agent, and does not reset it at each start.</summary>
        public bool KeepsState { get; set; }

        /// <summary>Raise this, up to 65535, when the meaning of the state changes.</summary>
        public int StateVersion { get; set; }

        /// <summary>Leaves the class to <see cref="Library.Register"/>, so that no library finds it by itself.</summary>
        public bool Manual { get; set; }
    }

    /// <summary>
    /// Makes a field of a node class part of its config. The field's initial value is the default, and one that is
    /// null or a <see cref="Bind{T}"/>, <see cref="Key{T}"/> or <see cref="Out{T}"/> without a value is required.
    /// On a member of an enum, it sets the option's name, description and aliases.
    /// </summary>
    [AttributeUsage(AttributeTargets.Field)]
    public sealed class ConfigAttribute : Linking.PreserveAttribute
    {
        /// <summary>The name in tree files. The default is the field's name in camelCase.</summary>
        public string Name { get; set; }

        /// <summary>What it is for, for designers.</summary>
        public string Description { get; set; }

        /// <summary>The least that its number, or each number in its list, may be.</summary>
        public double Min { get; set; } = double.NegativeInfinity;

        /// <summary>The most that its number, or each number in its list, may be.</summary>
        public double Max { get; set; } = double.PositiveInfinity;

        /// <summary>Makes a tree set the field, whatever its initial value.</summary>
        public bool Required { get; set; }

        /// <summary>Lets a string, an array, a binding or a variable's name be null or left out.</summary>
        public bool Optional { get; set; }

        /// <summary>Former names that files may still use.</summary>
        public string[] Aliases { get; set; }

        /// <summary>If set, each use of the field is a load warning with this advice.</summary>
        public string Deprecated { get; set; }
    }
}

// Unity recognizes these two by their names. They have a namespace of their own, so that they do
// not clash with Unity's.
namespace Bt.Linking
{
    /// <summary>Keeps what it marks, and what its subclasses mark, from Unity's code stripping.</summary>
    public abstract class PreserveAttribute : Attribute
    {
        internal PreserveAttribute()
        {
        }
    }

    [AttributeUsage(AttributeTargets.Method)]
    internal sealed class MonoPInvokeCallbackAttribute : Attribute
    {
        public MonoPInvokeCallbackAttribute(Type signature)
        {
        }
    }
}
