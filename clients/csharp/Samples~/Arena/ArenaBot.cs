using System;
using ArenaGame;
using Tickwire;

namespace Samples
{
    /// <summary>A bot for the arena. It circles the nearest tank, and fires all that is loaded.</summary>
    public static class ArenaBot
    {
        private const float Speed = 9, CannonReach = 30, BeamReach = 40, Close = 6, SecondsEachWay = 3;

        public static int Main(string[] args)
        {
            var client = new ArenaClient(new ClientConfig { Name = "csharp" });
            client.Drive.Simulate(Move);
            client.OnTick += () => Play(client);
            client.Score.OnChange += (tank, was, now) =>
            {
                if (tank.IsOwned && now.Kills > was.Kills) Console.WriteLine($"kills: {now.Kills}");
            };
            client.TargetOnDamage += (call, damage) => Console.WriteLine($"hit for {damage.Amount} by {client.Find(damage.By)}");

            // A game would show these.
            client.RpcOnFire += (call, shot) => { };
            client.RpcOnBeam += (call, shot) => { };
            client.RpcHeadlight += (call, _) => { };
            client.OnTeamReport += (call, report) => { };
            return ConsoleGame.Play(client, args);
        }

        // This leaves out the server's sliding along walls, so the tank is corrected while it touches one.
        private static void Move(ArenaEntity tank, Drive input, Step step)
        {
            var way = new Vec3(input.X, 0, input.Z);
            if (way == default || tank.Health.HP == 0) return;
            tank.Transform.Rotation = Quat.Yaw(MathF.Atan2(way.X, way.Z));
            tank.Position += way * (Speed * step.DeltaTime / Math.Max(1, way.Length));
        }

        private static void Play(ArenaClient client)
        {
            if (client.Tank.Mine.One is not ArenaEntity me) return;
            ArenaEntity? prey = null;
            float gap = float.MaxValue;
            foreach (ArenaEntity tank in client.Tank.All)
            {
                float distance = Vec3.Distance(tank.Position, me.Position);
                bool friend = tank == me || (me.Crew.Team != 0 && tank.Crew.Team == me.Crew.Team);
                if (!friend && tank.Health.HP > 0 && distance < gap) (prey, gap) = (tank, distance);
            }

            // Going sideways as well takes it round the walls.
            Vec3 toward = ((prey?.Position ?? default) - me.Position).Unit;
            float side = (int)(client.Tick * client.DeltaTime / SecondsEachWay) % 2 == 0 ? 0.7f : -0.7f;
            Vec3 way = (toward * (gap > Close ? 1 : 0) + Vec3.Cross(toward, new Vec3(0, side, 0))).Unit;
            me.SetDrive(new Drive { X = way.X, Z = way.Z });
            if (prey == null || me.Health.HP == 0) return;
            if (gap < CannonReach && client.Tick >= me.Guns.Cannon) me.CmdFire(prey.LatestTransform.Position);
            if (gap < BeamReach && client.Tick >= me.Guns.Beam) me.CmdBeam(prey.Position);
        }
    }
}
