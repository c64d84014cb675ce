using System;
using System.Linq;

namespace Tickwire
{
    /// <summary>What the client predicts for one entity, and what it predicted in the recent ticks.</summary>
    internal sealed class Prediction
    {
        /// <summary>A correction that is longer is not eased. Of a shorter one, a twentieth is left after the time.</summary>
        private const float LongestEased = 10, EaseSeconds = 0.1f;

        public readonly NetworkEntity Entity;
        /// <summary>For each input, whether its step function runs, and how many of each press have acted.</summary>
        public readonly bool[] Running;
        public readonly byte[][] Acted;
        /// <summary>The tick of the predicted state, the newest that was ever predicted, and the last that was compared.</summary>
        public uint Tick, Newest, Compared;
        public bool Teleported;
        /// <summary>The pose before this step, for drawing between two.</summary>
        public NetTransform Previous;
        public Attachment PreviousMount;
        /// <summary>Set until a predicted spawn is confirmed.</summary>
        public SpawnKey? Key;
        /// <summary>Further tolerance for the first comparison.</summary>
        public double Slack;

        private readonly Slot[] slots;
        private readonly (uint Tick, int Length, NetTransform Transform)[] history;
        private readonly ByteBuffer scratch = new ByteBuffer(64), exact = new ByteBuffer(64);
        private byte[] states = Array.Empty<byte>();
        private int stride;
        private uint exactTick;
        private NetTransform error = NetTransform.At(default);

        public Prediction(NetworkEntity entity)
        {
            Session session = entity.Session;
            Entity = entity;
            slots = entity.Info.Predicted.Select(index => session.Replica.SlotOf(entity, index)).ToArray();
            Running = new bool[session.Manifest.Inputs.Length];
            Acted = session.Manifest.Inputs.Select(input => new byte[input.Presses.Length]).ToArray();
            history = new (uint, int, NetTransform)[session.Clock.History];
            foreach (Slot slot in slots)
            {
                slot.Revert();
                slot.Predicted = true;
            }
        }

        private float Decay => (float)Math.Pow(0.05, Entity.Session.Client.DeltaTime / EaseSeconds);

        public void End()
        {
            foreach (Slot slot in slots)
            {
                slot.Predicted = false;
                slot.Resume();
            }
        }

        public void TakeExact(Reader state, uint tick)
        {
            if (exactTick != tick) Entity.Session.Client.Stats.ExactStates++;
            exact.Set(state.Rest);
            exactTick = tick;
        }

        public NetTransform TransformAt(uint tick) => tick < Tick && Recorded(tick) ? history[tick % history.Length].Transform : Entity.Transform;

        public bool Recorded(uint tick) => tick <= Tick && history[tick % history.Length] is { Length: > 0 } entry && entry.Tick == tick;

        /// <summary>Keeps the present state as that of Tick: each input's counts, and then each component.</summary>
        public void Record()
        {
            scratch.Clear();
            for (int i = 0; i < Running.Length; i++)
            {
                scratch.Byte(Running[i] ? 1 : 0);
                scratch.Bytes(Acted[i]);
            }
            bool valid = true;
            foreach (Slot slot in slots)
            {
                scratch.Byte(slot.Present ? 1 : 0);
                valid &= !slot.Present || slot.TryEncode(scratch, slot.ExactType);
            }
            if (scratch.Length > stride)
            {
                var wider = new byte[2 * scratch.Length * history.Length];
                for (int i = 0; i < history.Length; i++) Array.Copy(states, i * stride, wider, i * 2 * scratch.Length, stride);
                (states, stride) = (wider, 2 * scratch.Length);
            }
            int at = (int)(Tick % history.Length);
            scratch.Span.CopyTo(states.AsSpan(at * stride));
            history[at] = (Tick, valid ? scratch.Length : 0, Entity.Transform);
        }

        public bool TryChecksum(ByteBuffer w, out ushort checksum)
        {
            w.Clear();
            bool valid = true;
            foreach (Slot slot in slots)
            {
                if (Entity.Mount is { Present: true } && (slot == Entity.Pose || slot == Entity.Mount)) continue;
                w.Byte(slot.Present ? 1 : 0);
                valid &= !slot.Present || slot.TryEncode(w, slot.Type);
            }
            foreach (byte[] counts in Acted)
            {
                if (Array.Exists(counts, count => count != 0)) w.Bytes(counts);
            }
            checksum = (ushort)Hashes.Crc32(w.Span);
            return valid;
        }

        /// <summary>
        /// Compares the server's state with the one recorded for its tick, and returns what was wrong, if anything.
        /// <paramref name="drifted"/> says that the server's exact state differs at all.
        /// </summary>
        public string? Compare(out bool drifted)
        {
            bool isExact = exactTick == Entity.StateTick;
            Reader predicted = State(Entity.StateTick), counts = predicted, sent = exact.Read();
            foreach (byte[] acted in Acted) predicted.Take(1 + acted.Length);
            drifted = false;
            foreach (Slot slot in slots)
            {
                if (predicted.Byte() != 0 != slot.OnServer) return slot.Info.Name;
                if (!slot.OnServer) continue;
                bool fromExact = isExact && slot.Type.Rounds;
                Reader ours = predicted.Value(slot.ExactType), theirs = fromExact ? sent.Value(slot.ExactType) : slot.Wire.Read();
                if (slot == Entity.Pose && Entity.Mount is { OnServer: true }) continue;
                drifted |= isExact && !ours.Rest.SequenceEqual(theirs.Rest);
                double tolerance = Math.Max(Entity.Session.Client.Config.Tolerance, slot == Entity.Mount ? Entity.Pose.Type[0].Step / 2 : 0) + Slack;
                if (!Tolerance.Close(slot.Type, slot.ExactType, fromExact ? slot.ExactType : slot.Type, ref ours, ref theirs, tolerance)) return slot.Info.Name;
            }
            for (int i = 0; isExact && i < Acted.Length; i++)
            {
                bool ran = counts.Byte() != 0, runs = NextRunning(ref sent, i, out Reader acted);
                Reader ours = counts.Take(Acted[i].Length);
                drifted |= ran != runs;
                if (runs && !ours.Rest.SequenceEqual(acted.Rest)) return "presses";
            }
            return null;
        }

        /// <summary>Goes back to the server's state.</summary>
        public void Rewind()
        {
            bool isExact = exactTick == Entity.StateTick;
            Reader sent = exact.Read();
            foreach (Slot slot in slots)
            {
                slot.Revert();
                if (!isExact || !slot.OnServer || !slot.Type.Rounds) continue;
                Reader value = sent.Value(slot.ExactType);
                slot.Load(ref value, slot.ExactType);
            }
            Reader recorded = Recorded(Entity.StateTick) ? State(Entity.StateTick) : default;
            for (int i = 0; i < Acted.Length; i++)
            {
                if (isExact)
                {
                    Running[i] = NextRunning(ref sent, i, out Reader acted);
                    Array.Clear(Acted[i], 0, Acted[i].Length);
                    acted.Rest.CopyTo(Acted[i]);
                }
                else if (recorded.More)
                {
                    Running[i] = recorded.Byte() != 0;
                    recorded.Take(Acted[i].Length).Rest.CopyTo(Acted[i]);
                }
            }
            Tick = Entity.StateTick;
            Record();
        }

        /// <summary>Keeps the picture where it was before a correction, to let it catch up over the next steps.</summary>
        public void Ease(NetTransform before)
        {
            NetTransform now = Entity.Transform;
            error = new NetTransform(error.Position + before.Position - now.Position, error.Rotation * before.Rotation * now.Rotation.Inverse);
            if (Teleported || !(error.Position.Length <= LongestEased)) error = NetTransform.At(default);
        }

        public void BeginStep()
        {
            (Previous, PreviousMount, Teleported) = (Entity.Transform, Entity.Mount?.Value ?? default, false);
            error = NetTransform.Lerp(NetTransform.At(default), error, error.Position.Length < 1e-4 && Math.Abs(error.Rotation.W) > 0.999999f ? 0 : Decay);
        }

        public NetTransform Eased(NetTransform drawn, float fraction)
        {
            var left = NetTransform.Lerp(NetTransform.At(default), error, 1 + (Decay - 1) * fraction);
            return new NetTransform(drawn.Position + left.Position, left.Rotation * drawn.Rotation);
        }

        private bool NextRunning(ref Reader running, int input, out Reader acted)
        {
            Reader ahead = running;
            bool runs = ahead.More && ahead.Varint() == (ulong)input;
            acted = runs ? ahead.Take(Acted[input].Length) : default;
            if (runs) running = ahead;
            return runs;
        }

        private Reader State(uint tick)
        {
            int at = (int)(tick % history.Length);
            return new Reader(states, at * stride, at * stride + history[at].Length);
        }
    }

    /// <summary>What matches a predicted spawn with the server's.</summary>
    internal sealed class SpawnKey
    {
        public NetworkEntity Maker = null!;
        public uint InputTick, Ordinal, Born;
        /// <summary>Set while its maker is replayed, until the replay makes it again.</summary>
        public bool InDoubt;
    }
}
