using System;
using System.Collections.Generic;
using System.Text;

namespace Tickwire
{
    /// <summary>All that lasts from a welcome to the end of its connection. It keeps the two lanes in order.</summary>
    internal sealed class Session
    {
        /// <summary>Datagrams that wait for their gate. Past it the oldest counts as lost.</summary>
        private const int MaxHeld = 256;
        /// <summary>Datagrams read in a step. The rest wait.</summary>
        private const int MaxDatagramsRead = 512;

        public readonly NetworkClient Client;
        public readonly Link Link;
        public readonly Manifest Manifest;
        public readonly int Revision;
        public readonly Clock Clock;
        public readonly Replica Replica;
        public readonly StateReader State;
        public readonly View View;
        public readonly Predictor Predictor;
        public readonly Calls Calls;
        public readonly Sender Sender;
        public readonly SequenceWindow Applied = new SequenceWindow();

        /// <summary>The stamps of the last commit that was applied, and of the last that changed the scene.</summary>
        public uint LastCommit, SceneCommit;
        /// <summary>The newest tick up to which no commit is lacking.</summary>
        public uint CompleteTick;
        public uint Master;
        public string Scene = "";
        public bool Ready, Ticking, Ending, Stopped;

        private readonly SequenceWindow received = new SequenceWindow();
        private readonly List<(uint Gate, ByteBuffer Bytes)> held = new List<(uint, ByteBuffer)>();
        private readonly BufferPool pool = new BufferPool();
        private readonly byte[] datagram = new byte[Frame.MaxDatagram];
        private readonly Frame arrived = new Frame(), frame = new Frame();
        private long remaining = -1;
        private bool waiting;

        public Session(NetworkClient client, Link link, Manifest manifest, Json welcome)
        {
            (Client, Link, Manifest) = (client, link, manifest);
            Revision = Math.Max(1, (int)welcome.Integer("revision", 0, 2));
            int sendInterval = Math.Max(1, (int)welcome.Integer("send_interval", 0, client.TickRate));
            IReadOnlyList<Json> intervals = welcome["update_intervals"].Items;
            for (int i = 0; i < manifest.Kinds.Length; i++)
            {
                KindInfo kind = manifest.Kinds[i];
                kind.Interval = i < intervals.Count ? (int)Math.Max(sendInterval, Math.Min(intervals[i].Number, client.TickRate)) : sendInterval;
                kind.ViewDelay = 2 * (kind.Interval - sendInterval);
            }
            Clock = new Clock(client, (uint)welcome.Integer("tick", 0, uint.MaxValue), sendInterval, manifest.Inputs.Length > 0 && Revision >= 2);
            Replica = new Replica(this);
            State = new StateReader(this);
            View = new View(this);
            Predictor = new Predictor(this);
            Calls = new Calls(this);
            Sender = new Sender(this);
        }

        public double ViewProgress => remaining < 0 ? 0 : remaining == 0 ? 1 : Replica.Count / (double)(Replica.Count + remaining);

        private bool Playing => Ready && !waiting && !Ending;

        public void Receive()
        {
            Clock.Steps++;
            for (int i = 0, size; i < MaxDatagramsRead && (size = Link.Connection.ReadDatagram(datagram)) > 0; i++)
            {
                Link.SilentSteps = 0;
                TakeDatagram(new Reader(datagram, 0, size));
            }
            ApplyCommits(uint.MaxValue);
        }

        public void Play()
        {
            Calls.Requests.Expire();
            int ticks = Clock.Advance();
            Predictor.Reconcile();
            View.Show();
            for (; ticks > 0; ticks--)
            {
                Clock.NextTick();
                if (!Playing) continue;
                Ticking = true;
                Client.RaiseTick();
                Ticking = false;
                Predictor.Predict();
            }
            View.PlaceChildren();
        }

        public void Send() => Sender.Send();

        /// <summary>Shows the final state, and returns whether it is the server's.</summary>
        public bool Finish(string digest)
        {
            View.Settle();
            return Replica.Digest() == digest && Replica.HoldsServerValues();
        }

        public void Stop()
        {
            (Stopped, Ready) = (true, false);
            Calls.Abandon(RequestError.Disconnected);
        }

        private void TakeDatagram(Reader bytes)
        {
            arrived.ReadDatagram(bytes, Revision);
            FrameHeader header = arrived.Header;
            if (header.Seq == 0 || !received.IsFresh(header.Seq)) return;
            // Commits that were sent first go first, so that the frames' states come in order.
            ApplyCommits(header.Stamp);
            Clock.Hear(arrived, afterGap: header.Seq > received.Newest + 1);
            received.Add(header.Seq);
            Sender.Hear(header);
            if (header.Gate <= LastCommit)
            {
                ApplyDatagram(arrived);
                return;
            }
            State.Apply(arrived, aheadOfGate: true);
            if (held.Count == MaxHeld)
            {
                pool.Return(held[0].Bytes);
                held.RemoveAt(0);
            }
            held.Add((header.Gate, pool.Copy(bytes.Rest)));
        }

        private void ApplyDatagram(Frame f)
        {
            State.Apply(f, aheadOfGate: false);
            Calls.Receive(f);
            Applied.Add(f.Header.Seq);
            CompleteTick = Math.Max(CompleteTick, f.Stamp);
            Sender.OwesAck |= f.Has(Tag.State) || f.Has(Tag.Motion);
        }

        private void ApplyCommits(uint upTo)
        {
            while (Link.Peek(MessageType.Commit, out Reader body))
            {
                frame.ReadCommit(body);
                if (frame.Stamp > upTo) return;
                Link.Consume();
                ApplyCommit(frame);
                int kept = 0;
                for (int i = 0; i < held.Count; i++)
                {
                    if (held[i].Gate > LastCommit)
                    {
                        held[kept++] = held[i];
                        continue;
                    }
                    frame.ReadDatagram(held[i].Bytes.Read(), Revision);
                    ApplyDatagram(frame);
                    pool.Return(held[i].Bytes);
                }
                held.RemoveRange(kept, held.Count - kept);
            }
        }

        private void ApplyCommit(Frame f)
        {
            if (f.Stamp <= LastCommit) throw new WireException("the commits' stamps do not ascend");
            LastCommit = f.Stamp;
            CompleteTick = Math.Max(CompleteTick, f.Stamp);
            Clock.Newest = Math.Max(Clock.Newest, f.Stamp);
            Sender.OwesAck = true;
            Sender.ServerSeen = Math.Max(Sender.ServerSeen, f.Header.Seen);
            if (f.Has(Tag.Master) && f.Number(Tag.Master) != Master)
            {
                Master = f.Number(Tag.Master);
                Client.RaiseMasterChange();
            }
            if (f.Has(Tag.Scene)) ChangeScene(f[Tag.Scene], f.Stamp);
            if (f.Has(Tag.Remaining)) remaining = f.Number(Tag.Remaining);
            State.Apply(f, aheadOfGate: false);
            Calls.Receive(f);
            Replica.ReadDespawns(f[Tag.Despawns], f.Stamp);
            Calls.Confirmations.Settle(f.Header.Seen);
            if (f.Has(Tag.Ending) && !Ending)
            {
                Ending = true;
                View.Release(all: true);
                Calls.SendBuiltin("tickwire.Done", null, default);
            }
            if (f.Has(Tag.Waiting)) waiting = f.Number(Tag.Waiting) != 0;
        }

        private void ChangeScene(Reader section, uint stamp)
        {
            View.Release(all: true);
            (Scene, SceneCommit, Ready, remaining) = (Encoding.UTF8.GetString(section.Sized().Rest), stamp, false, -1);
            Calls.Abandon(RequestError.SceneChanged);
            Replica.Clear(DespawnReason.OutOfView);
            Client.LoadScene(Scene, () =>
            {
                if (Stopped || SceneCommit != stamp) return;
                Ready = true;
                Calls.SendBuiltin("tickwire.Ready", null, default);
            });
        }
    }

    /// <summary>Reuses the buffers of things that wait, so that a lossy link makes no garbage.</summary>
    internal sealed class BufferPool
    {
        private readonly List<ByteBuffer> free = new List<ByteBuffer>();

        public ByteBuffer Copy(ReadOnlySpan<byte> bytes)
        {
            if (free.Count == 0) free.Add(new ByteBuffer());
            ByteBuffer buffer = free[free.Count - 1];
            free.RemoveAt(free.Count - 1);
            buffer.Set(bytes);
            return buffer;
        }

        public void Return(ByteBuffer buffer) => free.Add(buffer);
    }
}
