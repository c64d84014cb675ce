using System;
using TagGame;
using Tickwire;

namespace Samples
{
    /// <summary>A client for the tutorial's game of tag. It chases while it is It, and otherwise runs in circles.</summary>
    public static class TagPlayer
    {
        public static int Main(string[] args) => ConsoleGame.Play(NewClient(), args);

        public static TagClient NewClient()
        {
            var client = new TagClient(new ClientConfig { Name = "csharp" });
            client.Steer.Simulate(Move);
            client.OnTick += () => Play(client);
            client.Runner.OnStartClient += runner => Console.WriteLine($"{runner} is here");
            client.Status.OnChange += (runner, was, now) =>
            {
                if (now.It && !was.It) Console.WriteLine($"{runner} is It");
            };
            client.RpcOnTagged += (call, by) => Console.WriteLine($"{call.Entity} was tagged by {client.Find(by)}");
            return client;
        }

        private static void Move(TagEntity runner, Steer input, Step step)
        {
            if (runner.Status.Frozen) return;
            float speed = runner.Status.It ? 6 : 5;
            if (!input.Sprint)
            {
                runner.Stamina.Breath = Math.Min(runner.Stamina.Breath + 1, 100);
            }
            else if (runner.Stamina.Breath >= 2)
            {
                runner.Stamina.Breath -= 2;
                speed += 4;
            }
            Vec3 to = runner.Position + new Vec3(input.X, 0, input.Z).Unit * (speed * step.DeltaTime);
            float fence = runner.Client.Settings.Field;
            runner.Position.X = Math.Clamp(to.X, -fence, fence);
            runner.Position.Z = Math.Clamp(to.Z, -fence, fence);
        }

        private static void Play(TagClient client)
        {
            if (client.Runner.Mine.One is not TagEntity me) return;
            float angle = client.Tick * client.DeltaTime;
            var way = new Vec3(MathF.Cos(angle), 0, MathF.Sin(angle));
            foreach (TagEntity other in client.Runner.All)
            {
                if (other == me || !me.Status.It) continue;
                way = (other.Position - me.Position).Unit;
                if (Vec3.Distance(other.Position, me.Position) < client.Settings.Reach) me.CmdTouch(other.Position);
            }
            me.SetSteer(new Steer { X = way.X, Z = way.Z, Sprint = way.X > 0.5f });
        }
    }
}
