// A knight against a goblin and a witch: examples/skirmish, with its five nodes written in C#.
// Its argument is the path of fighter.bt.json.

using System;
using System.Linq;
using Bt;

class Weapon
{
    public double Bonus;
}

// A fighter's entity is its index.
class Fighter
{
    public string Name;
    public bool IsMonster;
    public Vec2 Position;
    public double Health;
    public Agent Agent;

    public double DistanceTo(Vec2 place)
    {
        double x = place.X - Position.X;
        double y = place.Y - Position.Y;
        return Math.Sqrt(x * x + y * y);
    }
}

class World
{
    public readonly Fighter[] Fighters = {
        new Fighter { Name = "knight", Health = 80 },
        new Fighter { Name = "goblin", IsMonster = true, Position = new Vec2(9, 0), Health = 25 },
        new Fighter { Name = "witch", IsMonster = true, Position = new Vec2(12, 6), Health = 20 },
    };
    public double Time;

    public Fighter this[Entity entity] => Fighters[entity.Id];

    public Entity EntityOf(Fighter fighter) => new Entity((ulong)Array.IndexOf(Fighters, fighter));

    public void Say(Fighter who, FormattableString what)
    {
        Console.WriteLine(FormattableString.Invariant($"{Time,4:F1}s  The {who.Name} {what}."));
    }
}

enum AttackKind
{
    Melee,
    Ranged,
    Magic,
}

[NodeExecutor(DisplayName = "Attack", Category = "Combat",
              Description = "Deals damage to the target, and fails without one.")]
class AttackAction : ActionNode
{
    [Config(Min = 0, Max = 999)]
    public Bind<double> Damage = 10;
    [Config]
    public Bind<AttackKind> AttackType = AttackKind.Melee;
    [Config]
    public Key<Entity> Target = "target";
    [Config(Optional = true)]
    public Key<Weapon> Weapon;

    public override Status Execute(Context context)
    {
        if (!context.TryGet(Target, out Entity target))
            return Status.Failure;
        double damage = context.Get(Damage) + (context.Get(Weapon)?.Bonus ?? 0);
        bool isMagic = context.Get(AttackType) == AttackKind.Magic;
        // The game works out what comes of it.
        context.Emit("attack", new Value[] { target, damage, isMagic });
        return Status.Success;
    }
}

[NodeExecutor(Category = "Movement", Description = "Walks in a straight line, and never past the place.")]
class MoveToPosition : ActionNode
{
    [Config]
    public Bind<Vec2> TargetPosition;
    [Config(Min = 0)]
    public Bind<double> Speed = 5;
    [Config(Min = 0)]
    public double ArrivalDistance = 0.5;

    public override Status Execute(Context context)
    {
        Fighter me = context.World<World>()[context.Entity];
        Vec2 target = context.Get(TargetPosition);
        double step = context.Get(Speed) * context.DeltaTime;
        double distance = me.DistanceTo(target);
        if (distance <= ArrivalDistance)
            return Status.Success;
        double share = Math.Min(step / distance, 1);
        me.Position.X += (target.X - me.Position.X) * share;
        me.Position.Y += (target.Y - me.Position.Y) * share;
        return distance - step <= ArrivalDistance ? Status.Success : Status.Running;
    }
}

[NodeExecutor(DisplayName = "Delay", Category = "Timing", Description = "Does nothing for a time.")]
class DelayAction : ActionNode<double>
{
    [Config(Min = 0)]
    public Bind<double> Duration = 1;

    public override Status Execute(Context context, ref double started)
    {
        double duration = context.Get(Duration);
        if (context.IsStart)
            started = context.Time;
        context.Sleep(started + duration);
        return context.IsDue(started, duration) ? Status.Success : Status.Running;
    }
}

enum Comparison
{
    Equals,
    NotEquals,
    GreaterThan,
    LessThan,
    GreaterOrEqual,
    LessOrEqual,
}

[NodeExecutor(Category = "Combat", Description = "Compares the health of the character with a threshold.")]
class CheckHealth : ConditionNode
{
    [Config(Min = 0)]
    public Bind<double> Threshold = 50;
    [Config]
    public Comparison Operator = Comparison.GreaterThan;

    public override bool Check(Context context)
    {
        double health = context.World<World>()[context.Entity].Health;
        double limit = context.Get(Threshold);
        switch (Operator)
        {
        case Comparison.Equals:
            return health == limit;
        case Comparison.NotEquals:
            return health != limit;
        case Comparison.GreaterThan:
            return health > limit;
        case Comparison.LessThan:
            return health < limit;
        case Comparison.GreaterOrEqual:
            return health >= limit;
        default:
            return health <= limit;
        }
    }
}

[NodeExecutor(Decides = true, DisplayName = "Retry", Category = "Flow",
              Description = "Gives its child another try, in the next tick, each time that it fails.")]
class RetryDecorator : DecoratorNode<int>
{
    [Config(Min = 1, Max = 10)]
    public Bind<int> MaxRetries = 3;

    public override Status Execute(Context context, ref int retries)
    {
        Status status = context.TickChild();
        if (status != Status.Failure || retries >= context.Get(MaxRetries))
            return status;
        retries++;
        return Status.Running;
    }
}

static class Skirmish
{
    const double DeltaTime = 0.1;

    static int Main(string[] arguments)
    {
        var world = new World();
        using (var library = new Library())
        {
            BehaviorTree tree = library.Load(arguments.Length > 0 ? arguments[0] : "fighter.bt.json");
            var manager = new Manager(library, world, entity => world[entity].Health > 0);
            manager.OnMessage = message => Report(world, message);
            foreach (Fighter fighter in world.Fighters)
            {
                Entity entity = world.EntityOf(fighter);
                fighter.Agent = manager.Add(tree, entity, seed: entity.Id);
                fighter.Agent.Set(tree.Variable<Vec2>("home"), fighter.Position);
            }
            Agent knight = world.Fighters[0].Agent;
            Agent goblin = world.Fighters[1].Agent;
            Agent witch = world.Fighters[2].Agent;
            knight.Set(tree.Variable<Weapon>("weapon"), new Weapon { Bonus = 4 });
            goblin.Set(tree.Variable<double>("fleeBelow"), 10);
            witch.Set(tree.Variable<AttackKind>("style"), AttackKind.Magic);
            witch.Set(tree.Variable<double>("strength"), 9);
            return Fight(world, manager, tree) ? 0 : 1;
        }
    }

    // Returns whether anybody has won within a minute.
    static bool Fight(World world, Manager manager, BehaviorTree tree)
    {
        Variable<Entity> target = tree.Variable<Entity>("target");
        Variable<Vec2> targetPosition = tree.Variable<Vec2>("targetPosition");
        while (world.Time < 60)
        {
            world.Time += DeltaTime;
            foreach (Fighter me in world.Fighters)
            {
                if (me.Health <= 0)
                {
                    me.Agent.Stop();
                    continue;
                }
                var enemies = world.Fighters.Where(other => other.IsMonster != me.IsMonster && other.Health > 0);
                Fighter enemy = enemies.OrderBy(other => me.DistanceTo(other.Position)).FirstOrDefault();
                if (enemy == null)
                {
                    world.Say(me, $"has won");
                    return true;
                }
                me.Agent.Set(target, world.EntityOf(enemy));
                me.Agent.Set(targetPosition, enemy.Position);
                // Each blow lands before the next fighter moves. A crowd would use `manager.Tick`.
                me.Agent.Tick(DeltaTime);
                while (manager.TryDrain(out AgentEvent attack))
                    Resolve(world, attack);
            }
        }
        return false;
    }

    static void Resolve(World world, AgentEvent attack)
    {
        Value[] parts = attack.Payload.As<Value[]>();
        Fighter victim = world[parts[0].As<Entity>()];
        double damage = parts[1].As<double>();
        string verb = parts[2].As<bool>() ? "hexes" : "hits";
        victim.Health -= damage;
        world.Say(world[attack.Entity], $"{verb} the {victim.Name} for {damage}");
        if (victim.Health <= 0)
            world.Say(victim, $"falls");
    }

    static void Report(World world, Message message)
    {
        if (message.Kind == MessageKind.Log)
            world.Say(world[message.Entity], $"{message.Summary}");
        else
            Console.Error.WriteLine(message);
    }
}
