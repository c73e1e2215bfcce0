// The shuffled guard with its five nodes in C#. Its arguments are the tree and the number of frames.
// It reads `dist ammo` for each guard, and prints the frames' seconds and the checksum.

using System;
using System.Diagnostics;
using System.Globalization;
using Bt;

[NodeExecutor]
class Flee : ActionNode<int>
{
    [Config]
    public Out<double> Hp = "hp", Dist = "dist", Acts = "acts";

    public override Status Execute(Context context, ref int ticks)
    {
        context.Set(Dist, context.Get(Dist) + 4);
        context.Set(Acts, context.Get(Acts) + 1);
        if (++ticks < 3)
            return Status.Running;
        context.Set(Hp, 100);
        return Status.Success;
    }
}

[NodeExecutor]
class Shoot : ActionNode
{
    [Config]
    public Out<double> Hp = "hp", Ammo = "ammo", Acts = "acts";

    public override Status Execute(Context context)
    {
        context.Set(Ammo, context.Get(Ammo) - 1);
        context.Set(Hp, context.Get(Hp) - 9);
        context.Set(Acts, context.Get(Acts) + 2);
        return Status.Success;
    }
}

[NodeExecutor]
class Reload : ActionNode<int>
{
    [Config]
    public Out<double> Ammo = "ammo", Acts = "acts";

    public override Status Execute(Context context, ref int ticks)
    {
        if (++ticks < 2)
            return Status.Running;
        context.Set(Ammo, 4);
        context.Set(Acts, context.Get(Acts) + 3);
        return Status.Success;
    }
}

[NodeExecutor]
class Chase : ActionNode
{
    [Config]
    public Out<double> Dist = "dist", Acts = "acts";

    public override Status Execute(Context context)
    {
        context.Set(Dist, context.Get(Dist) - 3);
        context.Set(Acts, context.Get(Acts) + 5);
        return Status.Success;
    }
}

[NodeExecutor]
class Patrol : ActionNode<int>
{
    [Config]
    public Out<double> Dist = "dist", Acts = "acts";

    public override Status Execute(Context context, ref int ticks)
    {
        context.Set(Dist, context.Get(Dist) - 1);
        context.Set(Acts, context.Get(Acts) + 7);
        return ++ticks < 4 ? Status.Running : Status.Success;
    }
}

static class Guard
{
    static int Main(string[] arguments)
    {
        if (arguments.Length != 2)
        {
            Console.Error.WriteLine("usage: guard TREE FRAMES");
            return 1;
        }
        CultureInfo.CurrentCulture = CultureInfo.InvariantCulture;
        using (var library = new Library())
        {
            BehaviorTree tree = library.Load(arguments[0]);

            // A guard of another manager runs every node, so that no timed frame compiles code.
            using (var warmUp = new Manager(library))
            {
                warmUp.Add(tree);
                for (int frame = 0; frame < 1000; frame++)
                    warmUp.Tick(1.0 / 60);
            }

            var manager = new Manager(library);
            for (string line; (line = Console.ReadLine()) != null;)
            {
                string[] numbers = line.Split(' ');
                Agent agent = manager.Add(tree);
                agent.Set(tree.Variable<double>("dist"), double.Parse(numbers[0]));
                agent.Set(tree.Variable<double>("ammo"), double.Parse(numbers[1]));
            }

            long frames = long.Parse(arguments[1]);
            Stopwatch clock = Stopwatch.StartNew();
            for (; frames > 0; frames--)
                manager.Tick(1.0 / 60);
            double seconds = (double)clock.ElapsedTicks / Stopwatch.Frequency;

            double checksum = 0;
            foreach (Agent agent in manager.GetAgents())
                checksum += agent.Get(tree.Variable<double>("acts"));
            Console.WriteLine($"{seconds:F9} {checksum:F0}");
        }
        return 0;
    }
}
