using System;
using System.Linq;
using TrialGame;

namespace Tickwire.Tests
{
    /// <summary>A client of the tests' game, which tells all that happens to it. The game is in internal/testing/csharp.</summary>
    internal sealed class Player
    {
        public readonly TrialClient Client = new TrialClient();
        /// <summary>The input of each tick. Its presses count once.</summary>
        public Move? Move;
        /// <summary>Whether it steers, writes and calls by itself in each tick.</summary>
        public bool Busy;
        /// <summary>Whether it keeps corrections to itself, since telling of them allocates.</summary>
        public bool Quiet;
        public bool LoadsSlowly;
        public Action? Loaded;
        /// <summary>Added to each step, to stand for arithmetic that differs from Go's.</summary>
        public float Drift;
        public int Pings;

        private readonly Action<string> say;

        public Player(Action<string> say)
        {
            this.say = say;
            Client.Config.Log = say;
            Client.Move.Simulate(Walk);
            Client.Rocket.Simulate((rocket, step) => rocket.Position.Z += 20 * step.DeltaTime);
            Client.Heat.Interpolate((a, b, t) => a + (b - a) * t);
            Client.OnTick += Tick;
            HearConnection();
            HearState();
            HearCalls();
        }

        private void Walk(TrialEntity pawn, Move input, Step step)
        {
            if (input.Ride && pawn.Parent == null && Client.Platform.All.One is TrialEntity platform) step.Attach(platform);
            if (!input.Ride) step.Detach();
            pawn.Position += new Vec3(input.X, 0, input.Z) * (4 * step.DeltaTime);
            pawn.Position.Y += Drift;
            pawn.Fuel.Used += Math.Abs(input.X) * step.DeltaTime;
            if (input.Buttons.Jump)
            {
                pawn.Fuel.Jumps++;
                Client.Zeal.Remove(pawn);
            }
            if (input.Buttons.Duck) Client.Zeal.Set(pawn, new Zeal { Level = 1 });
            else if (pawn.HasZeal) pawn.Zeal.Level += 0.1f;
            if (input.Fire && Client.Rocket.Spawn(step) is TrialEntity rocket) rocket.Position = pawn.Position;
        }

        private void Tick()
        {
            if (Client.Pawn.Mine.One is not TrialEntity pawn) return;
            if (Busy)
            {
                float angle = Client.Tick / 20f;
                Move turned = Move ?? default;
                (turned.X, turned.Z) = (MathF.Cos(angle), MathF.Sin(angle));
                Move = turned;
                pawn.Emote.Face = (byte)(Client.Tick / 4 % 10);
                if (Client.Cursor.Mine.One is TrialEntity cursor) cursor.Position.X = angle;
                pawn.CmdNudge();
                if (Client.Tick % 5 == 0) pawn.CmdAim(Client.Tick % 2 == 0);
            }
            if (Move is not Move move) return;
            pawn.SetMove(move);
            (move.Fire, move.Buttons) = (false, default);
            Move = move;
        }

        private void HearConnection()
        {
            Client.OnConnect += () => say($"connected as {Client.PeerId} for {Client.Settings.Laps} laps");
            Client.OnDisconnect += why => say($"disconnected {why}");
            Client.OnMasterChange += master => say($"master {master}");
            Client.OnCorrection += (entity, tick, component) =>
            {
                if (!Quiet) say($"corrected {entity.Kind} {component}");
            };
            Client.OnLoadScene += (scene, done) =>
            {
                say($"loading {scene}");
                if (LoadsSlowly) Loaded = done;
                else done();
            };
        }

        private void HearState()
        {
            foreach (Kind<TrialEntity> kind in Client.Declarations.OfType<Kind<TrialEntity>>())
            {
                kind.OnStartClient += e => say($"start {e}");
                kind.OnStopClient += (e, reason) => say($"stop {e} {reason}");
                kind.OnOwnerChange += (e, was, now) => say($"owner of {e} from {was} to {now}");
                kind.OnHolderChange += (e, was, now) => say($"holder of {e} from {was} to {now}");
            }
            Client.Health.OnChange += (e, was, now) => say(now.HP == 13 ? throw new InvalidOperationException("unlucky") : $"health of {e} from {was.HP} to {now.HP}");
            Client.Crate.OnMove += (e, was, now) => say($"moved {e} from {was.Position.X} to {now.Position.X}");
            Client.Health.OnAdd += (e, value) => say($"added {value.HP} to {e}");
            Client.Health.OnRemove += (e, value) => say($"removed {value.HP} from {e}");
        }

        private void HearCalls()
        {
            Client.RpcBoom += (call, n) => say($"boom {n} on {call.Entity}");
            Client.RpcPing += (call, _) => Pings++;
            Client.TargetWhisper += (call, text) => say($"whisper {text}");
            Client.RpcWave += (call, text) => say($"wave {text} from {call.From}");
            Client.OnChat += (call, text) => say($"chat {text}");
            Client.Price.Handle(item => item == "rope" ? 7 : item == "bomb" ? throw new InvalidOperationException("bang") : Reply<long>.Refuse("never heard of it"));
        }
    }
}
