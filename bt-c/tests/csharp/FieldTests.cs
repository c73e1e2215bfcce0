// Registration, the schema, and each type of field.

using System;
using System.Linq;
using System.Text.RegularExpressions;
using Bt;

enum Gait : byte
{
    Walk,
    [Config(Name = "run", Aliases = new[] { "dash" })] Sprint = 200,
}

class Sword
{
}

class FieldTests : Suite
{
    [NodeExecutor(Name = "Greet", DisplayName = "Say \"hi\"", Category = "Talk", Description = "Gr\u00fc\u00dft.",
                  Aliases = new[] { "Hail" })]
    class Greeting : ActionNode
    {
        [Config(Min = 0.5, Max = 9, Description = "Metres.", Aliases = new[] { "reach" })]
        readonly float m_IdleRange = 1.1f;

        public override Status Execute(Context context)
        {
            Note($"{m_IdleRange}");
            return Status.Success;
        }
    }

    public void A_class_registers_itself_and_is_in_the_manifest_and_the_schema()
    {
        Has(Regex.Replace(library.ExportManifest(), @"\s+", " "), "\"name\": \"Greet\"", "\"Say \\\"hi\\\"\"",
            "\"category\": \"Talk\"", "Gr\u00fc\u00dft.", "\"name\": \"idleRange\"", "\"default\": 1.1,",
            "\"min\": 0.5", "Metres.");
        Has(library.ExportJsonSchema(), "$schema", "\"Greet\"", "\"idleRange\"");
        Play("{'type': 'Hail', 'config': {'reach': 2.5}}");
        Frames(Status.Success);
        Notes("2.5");
    }

    [NodeExecutor(Manual = true)]
    class Shy : ConditionNode
    {
        public override bool Check(Context context) => true;
    }

    public void A_manual_class_waits_to_be_registered()
    {
        Fails(ErrorCode.Load, () => Load("{'type': 'Unmarked'}"), "[NodeExecutor]");
        Fails(ErrorCode.Load, () => Load("{'type': 'Shy'}"), "Shy");
        Start(findNodes: false);
        Fails(ErrorCode.Load, () => Load("{'type': 'Greet'}"), "Greet");
        library.Register(typeof(Shy));
        Fails(ErrorCode.Argument, () => library.Register(typeof(Shy)), "Shy", "registered already");
        Play("{'type': 'Shy'}");
        Frames(Status.Success);
    }

    [NodeExecutor(Manual = true)]
    class NoNode
    {
    }

    [NodeExecutor(Manual = true)]
    class NeedsArgument : Shy
    {
        public NeedsArgument(int argument)
        {
        }
    }

    [NodeExecutor(Manual = true)]
    class ThrowsAtOnce : Shy
    {
        public ThrowsAtOnce() => throw new Exception("no assets");
    }

    [NodeExecutor(Manual = true)]
    class HasDate : Shy
    {
        [Config]
        public DateTime Day = DateTime.MinValue;
    }

    [NodeExecutor(Manual = true)]
    class HasObject : Shy
    {
        [Config]
        public Sword Sword = null;
    }

    [NodeExecutor(Manual = true, Observes = AbortType.Both)]
    class CannotObserve : Busy
    {
    }

    [NodeExecutor(Manual = true)]
    class LacksConfig : Shy
    {
        public Bind<double> Speed = 1;
    }

    [NodeExecutor(Manual = true)]
    class StartsTooLow : Shy
    {
        [Config(Min = 1)]
        public int Count = 0;
    }

    [NodeExecutor(Manual = true)]
    class HasFloatRange : Shy
    {
        [Config(Min = 0.1f, Max = 0.7f)]
        public float Low = 0.1f;
        [Config(Min = 0.1f, Max = 0.7f)]
        public double High = 0.7f;
    }

    public void A_range_of_floats_has_its_ends()
    {
        library.Register(typeof(HasFloatRange));
        Play("{'type': 'HasFloatRange'}");
        Play("{'type': 'HasFloatRange', 'config': {'low': 0.7, 'high': 0.1}}");
        Fails(ErrorCode.Load, () => Load("{'type': 'HasFloatRange', 'config': {'low': 0.71}}"), "from 0.1 to 0.7,");
    }

    public void An_invalid_class_is_named_with_its_mistake()
    {
        Fails(ErrorCode.Argument, () => library.Register(typeof(Sword)), "Sword", "[NodeExecutor]");
        Fails(ErrorCode.Argument, () => library.Register(typeof(NoNode)), "must derive");
        Fails(ErrorCode.Argument, () => library.Register(typeof(NeedsArgument)), "constructor");
        Fails(ErrorCode.Argument, () => library.Register(typeof(ThrowsAtOnce)), "no assets");
        Fails(ErrorCode.Argument, () => library.Register(typeof(HasDate)), "`day`", "not supported");
        Fails(ErrorCode.Argument, () => library.Register(typeof(HasObject)), "`sword`", "Bind");
        Fails(ErrorCode.Argument, () => library.Register(typeof(LacksConfig)), "`Speed`", "[Config]");
        Fails(ErrorCode.Argument, () => library.Register(typeof(StartsTooLow)), "`count`", "default");
        Fails(ErrorCode.Argument, () => library.Register(typeof(CannotObserve)), "Allows");
    }

    [NodeExecutor]
    class Literals : ActionNode
    {
        [Config]
        public bool Flag = true;
        [Config(Max = 9)]
        public int Small = -1;
        [Config]
        public long Large = 1L << 40;
        [Config]
        public double Number = 0.25;
        [Config]
        public string Word = "hi";
        [Config]
        public Vec2 Flat = new Vec2(1, 2);
        [Config]
        public Vec3 Deep = new Vec3(1, 2, 3);
        [Config]
        public Gait Gait = Gait.Walk;
        [Config]
        public Gait[] Gaits = { Gait.Sprint };
        [Config]
        public int[][] Grid = { new[] { 1, 2 } };
        [Config]
        public Value Extra = 5;
        [Config(Optional = true)]
        public string Spare = null;

        public override Status Execute(Context context)
        {
            Note($"{Flag} {Small} {Large} {Number} {Word} {Flat} {Deep} {Gait}");
            Note($"{Value.From(Gaits)} {Value.From(Grid)} {Extra} {Spare ?? "none"}");
            return Status.Success;
        }
    }

    public void Plain_fields_have_their_defaults_or_the_literals_of_their_own_node()
    {
        Play(@"{'type': 'Sequence', 'children': [{'type': 'Literals'}, {'type': 'Literals', 'config': {
            'flag': false, 'small': 9, 'large': -5, 'number': 1.5, 'word': '\u00e9', 'flat': [3, 4], 'deep': [5, 6, 7],
            'gait': 'dash', 'gaits': ['walk', 'run'], 'grid': [[], [3]], 'extra': {'k': 1}, 'spare': ''}}]}");
        Frames(Status.Success);
        Notes("True -1 1099511627776 0.25 hi (1, 2) (1, 2, 3) Walk; [run] [[1, 2]] 5 none; " +
              "False 9 -5 1.5 \u00e9 (3, 4) (5, 6, 7) Sprint; [walk, run] [[], [3]] {\"k\":1} ");
    }

    public void Fields_are_checked_at_load()
    {
        Fails(ErrorCode.Load, () => Load("{'type': 'Literals', 'config': {'smal': 1}}"), "`small`");
        Fails(ErrorCode.Load, () => Load("{'type': 'Literals', 'config': {'small': 10}}"), "9");
        Fails(ErrorCode.Load, () => Load("{'type': 'Literals', 'config': {'small': 1.5}}"), "small");
        Fails(ErrorCode.Load, () => Load("{'type': 'Literals', 'config': {'small': -3000000000}}"), "`small`");
        Fails(ErrorCode.Load, () => Load("{'type': 'Literals', 'config': {'gait': 'fly'}}"), "walk");
        Fails(ErrorCode.Load, () => Load("{'type': 'Literals', 'bindings': {'small': 'n'}}", "{'n': 1}"), "small");
        Fails(ErrorCode.Load, () => Load("{'type': 'Copy'}"), "`from`");
    }

    [NodeExecutor]
    class Bound : ActionNode
    {
        [Config]
        public Bind<int> Count = 1;
        [Config]
        public Bind<bool> Flag = false;
        [Config]
        public Bind<string> Word = "hi";
        [Config]
        public Bind<Gait> Gait = global::Gait.Walk;
        [Config]
        public Bind<float[]> Weights = new[] { 0.1f };
        [Config(Optional = true)]
        public Bind<Entity> Target = default(Bind<Entity>);
        [Config(Optional = true)]
        public Bind<Sword> Sword = default(Bind<Sword>);

        public override Status Execute(Context context)
        {
            bool hasTarget = context.TryGet(Target, out Entity target);
            Note($"{context.Get(Count)} {context.Get(Flag)} {context.Get(Word)} {context.Get(Gait)}");
            Note($"{context.Get(Weights)[0]} {hasTarget} {target} {context.Get(Sword) != null}");
            return Status.Success;
        }
    }

    public void A_bind_has_a_default_a_binding_or_an_expression()
    {
        Play(@"{'type': 'Sequence', 'children': [{'type': 'Bound'}, {'type': 'Bound', 'bindings': {
            'count': {'expr': 'n * 3'}, 'flag': {'expr': 'n > 1'}, 'word': 'how', 'gait': 'how', 'weights': 'list',
            'target': 'foe', 'sword': 'held'}}]}",
             @"[{'name': 'n', 'type': 'number', 'default': 2}, {'name': 'how', 'type': 'string', 'default': 'RUN'},
            {'name': 'list', 'type': 'array', 'default': [4]}, {'name': 'foe', 'type': 'entity'},
            {'name': 'held', 'type': 'object'}]");
        Set("foe", new Entity(1UL << 60));
        Set("held", new Sword());
        Frames(Status.Success);
        Notes("1 False hi Walk; 0.1 False 0 False; 6 True RUN Sprint; 4 True 1152921504606846976 True");
        Set("n", 1e10);
        Frames(Status.Failure);
        NotesHave("Fault: ", "30000000000");
    }

    public void A_default_of_floats_is_shown_as_it_was_written()
    {
        Check(!library.ExportManifest().Contains("0.10000000149"));
    }

    [NodeExecutor]
    class Copy : ActionNode
    {
        [Config]
        public Key<Value> From = default(Key<Value>);
        [Config]
        public Out<Value> To = "to";
        [Config(Optional = true)]
        public Out<double> Count = default(Out<double>);

        public override Status Execute(Context context)
        {
            if (context.TryGet(From, out Value value))
                context.Set(To, value);
            else
                context.Unset(To);
            context.Set(Count, context.Get(Count, 10) + 1);
            return Status.Success;
        }
    }

    T Copied<T>(T value)
    {
        Set("from", value);
        Frames(Status.Success);
        return Get<T>("to");
    }

    public void Every_type_passes_through_variables_and_a_node()
    {
        Play("{'type': 'Copy', 'config': {'from': 'from', 'count': 'n'}}",
             "[{'name': 'from', 'type': 'any'}, {'name': 'to', 'type': 'any'}, {'name': 'n', 'type': 'number'}]");
        Equal(true, Copied(true));
        Equal(11, Get<int>("n"));
        Equal(int.MinValue, Copied(int.MinValue));
        Equal(1L << 53, Copied(1L << 53));
        Equal(0.1f, Copied(0.1f));
        Equal(0.1, Copied(0.1));
        foreach (string text in new[] { "", "a\0\U0001F600", new string('\u00e9', 300000) })
            Equal(text, Copied(text));
        Equal(new Vec2(1, 2), Copied(new Vec2(1, 2)));
        Equal(new Vec3(1, 2, 3), Copied(new Vec3(1, 2, 3)));
        Equal(new Entity(ulong.MaxValue - 1), Copied(new Entity(ulong.MaxValue - 1)));
        Equal(Gait.Sprint, Copied(Gait.Sprint));
        Check(Copied(new[] { "a", "b" }).SequenceEqual(new[] { "a", "b" }));
        Equal("{\"k\":[1]}", Copied(Value.FromJson("{ \"k\": [1] }")).As<string>());
        var sword = new Sword();
        Equal(sword, Copied(sword));
        Check(library.Release(sword) && !library.Release(sword));
        Equal(null, Get<Sword>("to"));
        agent.Unset(tree.Variable<int>("from"));
        Frames(Status.Success);
        Equal(4, agent.Get(tree.Variable<int>("to"), 4));
    }

    public void A_value_that_does_not_fit_is_rejected()
    {
        Play("{'type': 'Idle'}", "{'n': 1.5}");
        Fails(ErrorCode.Value, () => Set("n", "text"));
        Fails(ErrorCode.Value, () => Set("n", double.NaN));
        Fails(ErrorCode.NotFound, () => Set("m", 1), "`m`");
        Throws<InvalidCastException>(() => Get<int>("n"), "1.5");
        Throws<InvalidCastException>(() => Get<string>("n"), "1.5");
        Throws<InvalidCastException>(() => Set("n", long.MaxValue), "2^53");
        Throws<InvalidCastException>(() => Set("n", (Gait)9), "no name");
        Throws<InvalidCastException>(() => Set("n", 1m), "not supported");
        var loop = new Value[1];
        loop[0] = loop;
        Fails(ErrorCode.Value, () => Set("n", loop), "nested");
        Equal(1.5, Get<double>("n"));
    }
}
