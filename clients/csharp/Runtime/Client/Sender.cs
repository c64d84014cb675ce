using System;
using System.Collections.Generic;

namespace Tickwire
{
    /// <summary>Makes a step's commit and datagrams.</summary>
    internal sealed class Sender
    {
        /// <summary>What a datagram has left after its header and two sections' heads.</summary>
        public const int Room = Frame.MaxDatagram - Datagram.HeaderBytes - 8;

        public bool OwesAck;
        /// <summary>The last of the client's commits that the server has applied.</summary>
        public uint ServerSeen;
        public FrameHeader NewestAck;

        private readonly Session session;
        private readonly Datagram datagram = new Datagram();
        private readonly ByteBuffer frame = new ByteBuffer(Frame.MaxDatagram), scratch = new ByteBuffer(), commitWrites = new ByteBuffer(), value = new ByteBuffer();
        private readonly List<InputEntry> entries = new List<InputEntry>();
        private uint seq, lastCommit, sentAt, clockSentAt, lag;
        private int used;

        public Sender(Session session) => this.session = session;

        public void Hear(in FrameHeader header)
        {
            ServerSeen = Math.Max(ServerSeen, header.Seen);
            if (header.Ack >= NewestAck.Ack && header.Ack <= seq) NewestAck = header;
        }

        public void Send()
        {
            Clock clock = session.Clock;
            Calls calls = session.Calls;
            lag = clock.LagOf(calls.DrawnAt ?? clock.ViewTime);
            bool playing = session.Ready && !session.Ending;
            if (playing) CollectWrites(forCommit: true);
            SendCommit();

            if (playing)
            {
                foreach (NetworkEntity entity in session.Replica.Controlled) AddInputs(entity);
                CollectWrites(forCommit: false);
            }
            for (Reader runs = calls.Unreliable.Read(); runs.More;)
            {
                Reader run = runs.Sized();
                MakeRoom(run.Left);
                datagram.Calls.Bytes(run.Rest);
            }
            calls.Sent(clock.Steps);

            int rate = session.Client.TickRate;
            if (used > 0 || OwesAck || (clock.RunsAhead && (!clock.IsSet || clock.Steps - clockSentAt >= rate / 5)) || clock.Steps - sentAt >= rate / 2) SendDatagram();
        }

        private void SendCommit()
        {
            Calls calls = session.Calls;
            if (calls.Reliable.Length + calls.Subscriptions.Length + commitWrites.Length == 0) return;
            lastCommit = session.Clock.Steps;
            frame.Clear().Varint(lastCommit);
            frame.Varint(session.LastCommit);
            scratch.Clear().Varint(session.Clock.Tick);
            scratch.Varint(lag);
            frame.Section(Tag.Clock, scratch.Span);
            frame.Section(Tag.Writes, commitWrites.Span);
            scratch.Set(calls.Subscriptions.Span);
            scratch.Bytes(calls.Reliable.Span);
            frame.Section(Tag.Calls, scratch.Span);
            session.Link.Send(MessageType.Commit, frame.Span);
            commitWrites.Clear();
        }

        /// <summary>A write goes in the commit if that has a call on the entity, or if it is too large for a datagram.</summary>
        private void CollectWrites(bool forCommit)
        {
            foreach (NetworkEntity entity in session.Replica.Controlled)
            {
                bool called = session.Calls.Called.Contains(entity);
                if (called && !forCommit) continue;
                foreach (Slot? slot in entity.Slots)
                {
                    if (slot is not { Writable: true, Present: true } || !slot.TryEncode(value.Clear(), slot.Type)) continue;
                    bool fresh = !slot.Sent!.Holds(value.Span);
                    if (!fresh && slot.Wire.Holds(value.Span)) continue;
                    scratch.Clear().Varint(entity.NetId);
                    scratch.Count(slot.Info.Index);
                    scratch.Sized(value.Span);
                    bool large = scratch.Length > Room;
                    if (forCommit ? !called && !(large && fresh) : large) continue;
                    if (!forCommit) MakeRoom(scratch.Length);
                    (forCommit ? commitWrites : datagram.Writes).Bytes(scratch.Span);
                    slot.Sent.Set(value.Span);
                }
            }
        }

        private void AddInputs(NetworkEntity entity)
        {
            Clock clock = session.Clock;
            for (int i = 0; i < entity.Inputs.Length; i++)
            {
                if (entity.Inputs[i] is not InputBuffer buffer) continue;
                int size = buffer.Unacknowledged(entries, clock, NewestAck);
                if (entries.Count == 0) continue;
                MakeRoom(size);
                datagram.Tracks.Add((entity.NetId, i, entries.Count));
                foreach (InputEntry entry in entries) datagram.Entries.Add(entry);
                buffer.Sent(seq + 1, clock.Tick);
            }
            if (entity.Prediction?.Tick != clock.Tick || !entity.Prediction.TryChecksum(scratch, out ushort checksum)) return;
            MakeRoom(Datagram.CheckBytes);
            datagram.Checks.Add((entity.NetId, checksum));
        }

        private void MakeRoom(int bytes)
        {
            if (used > 0 && used + bytes > Room) SendDatagram();
            used += bytes;
        }

        private void SendDatagram()
        {
            Clock clock = session.Clock;
            datagram.Header = new FrameHeader
            {
                Seq = ++seq,
                Stamp = clock.Steps,
                Gate = ServerSeen >= lastCommit && session.Revision >= 2 ? 0 : lastCommit,
                Seen = session.LastCommit,
                Ack = (uint)session.Applied.Newest,
                Missing = session.Applied.Missing(),
            };
            (datagram.Clocked, datagram.Tick, datagram.Lag) = (clock.RunsAhead || datagram.Calls.Length > 0, clock.Tick, lag);
            datagram.Write(frame.Clear(), session.Revision);
            session.Link.Connection.SendDatagram(frame.Span);
            if (datagram.Clocked) clockSentAt = clock.Steps;
            datagram.Clear();
            (sentAt, used, OwesAck) = (clock.Steps, 0, false);
        }
    }
}
