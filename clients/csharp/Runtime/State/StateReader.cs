using System;
using System.Collections.Generic;

namespace Tickwire
{
    /// <summary>Applies a frame's state to the replica, and then tells the game.</summary>
    internal sealed partial class StateReader
    {
        private readonly Session session;
        private readonly MotionReader motion = new MotionReader();
        private readonly Patcher patcher = new Patcher();
        private readonly ByteBuffer scratch = new ByteBuffer();
        private readonly List<NetworkEntity> moved = new List<NetworkEntity>();
        private readonly List<Slot> changed = new List<Slot>();
        private readonly List<int> parts = new List<int>();
        private uint stamp;

        public StateReader(Session session) => this.session = session;

        public void Apply(Frame frame, bool aheadOfGate)
        {
            stamp = frame.Stamp;
            if (frame.IsCommit)
            {
                for (Reader section = frame[Tag.Entities]; section.More;) ReadEntity(ref section);
            }
            else
            {
                ReadMotion(frame[Tag.Motion], aheadOfGate);
            }
            ReadRecords(frame[Tag.State], frame.IsCommit);
            foreach (NetworkEntity entity in moved)
            {
                if (entity.HasItem) ApplyItem(entity);
            }
            moved.Clear();
            Publish(frame.IsCommit);
            for (Reader section = frame[Tag.Exact]; section.More;)
            {
                var item = EntityItem.Exact(ref section);
                if (session.Replica.Find(item.Id) is { Prediction: Prediction prediction } entity && entity.StateTick == stamp) prediction.TakeExact(item.Bytes, stamp);
            }
            for (Reader section = frame[Tag.Corners]; section.More;) AddCorner(EntityItem.Corner(ref section));
            RunCallbacks();
        }

        private void ReadMotion(Reader section, bool aheadOfGate)
        {
            for (motion.Start(section); motion.Next();)
            {
                if (session.Replica.Find(motion.Id) is not NetworkEntity entity) continue;
                if (!entity.Motion.Add(motion, stamp, aheadOfGate) || stamp <= entity.StateTick) continue;
                entity.HasItem = true;
                moved.Add(entity);
            }
        }

        private void ApplyItem(NetworkEntity entity)
        {
            (entity.HasItem, entity.StateTick) = (false, stamp);
            ref readonly MotionSample sample = ref entity.Motion[stamp];
            if (entity.Pose.SetTransform(sample, scratch)) Mark(entity.Pose);
            for (int i = 0; i < sample.Numbers; i++)
            {
                MotionNumber number = entity.Motion.Number(stamp, i);
                (Slot slot, int part) = PartOf(entity, number.Part);
                WireType type = slot.Type.Part(part);
                type.WriteNumber(scratch.Clear(), number.X);
                if (number.Vector)
                {
                    type.WriteNumber(scratch, number.Y);
                    type.WriteNumber(scratch, number.Z);
                }
                type.Check(scratch.Read());
                if (slot.SetPart(part, scratch.Span)) Mark(slot);
            }
        }

        private void ReadRecords(Reader section, bool inCommit)
        {
            uint id = 0;
            for (int size = 0; section.More;)
            {
                ulong head = section.Varint();
                id = Reader.Narrow((ulong)(id + Zigzag.Decode(head >> 2)));
                bool early = (head & 2) != 0 && Reader.Before(stamp, section.Varint()) > session.LastCommit;
                if ((head & 1) != 0) size = section.Count(section.Left);
                Reader record = section.Take(size);
                if (session.Replica.Find(id) is not NetworkEntity entity) continue;
                if (early)
                {
                    entity.HasItem = false;
                }
                else if (inCommit && size >= 2 && record.Data[record.Position] == 0 && record.Data[record.Position + 1] == 0)
                {
                    record.Position += 2;
                    ReadRecord(entity, record, entity.StreamedTick);
                    entity.StreamedTick = stamp;
                }
                else if (stamp > entity.StateTick)
                {
                    ReadRecord(entity, record, entity.StateTick);
                    entity.StateTick = stamp;
                }
            }
        }

        private void ReadRecord(NetworkEntity entity, Reader record, uint held)
        {
            parts.Clear();
            for (int first = 0, mask = 0x80; record.More && mask >= 0x80; first += 7)
            {
                mask = record.Byte();
                if (mask >= 0x80 && (!record.More || first > entity.Parts.Length)) throw new WireException("a record's mask is too long");
                for (int bit = 0; bit < 7; bit++)
                {
                    if ((mask >> bit & 1) != 0) parts.Add(first + bit);
                }
            }
            foreach (int number in parts)
            {
                (Slot slot, int part) = PartOf(entity, number);
                int start = record.Position;
                slot.Type.Part(part).Skip(ref record);
                if (slot.SetPart(part, record.Since(start))) Mark(slot);
            }
            while (record.More)
            {
                int number = record.Count(int.MaxValue);
                if (parts.Contains(number)) throw new WireException("a record has a part twice");
                parts.Add(number);
                (Slot slot, int part) = PartOf(entity, number);
                if (slot.SetPart(part, patcher.Apply(slot.Type.Part(part), slot.Part(part), ref record, stamp, held).Rest)) Mark(slot);
            }
        }

        private static (Slot, int) PartOf(NetworkEntity entity, int number) =>
            number < entity.Parts.Length ? entity.Parts[number] : throw new WireException($"{entity} has no part {number}");

        private void Mark(Slot slot)
        {
            if (!slot.Changed) changed.Add(slot);
            slot.Changed = true;
        }

        private void Publish(bool inCommit)
        {
            int teleports = session.Manifest.Teleports;
            foreach (Slot slot in changed)
            {
                NetworkEntity entity = slot.Entity;
                bool jump = teleports >= 0 && entity.Slots[teleports] is { Changed: true };
                if (jump && entity.Prediction != null) entity.Prediction.Teleported = true;
                if (slot.OnServer || slot == entity.Mount) slot.Publish(stamp, slot.Interpolated ? RestedUntil(entity, inCommit) : 0, jump);
            }
        }

        /// <summary>The tick until which an entity that now changes is taken to have been still.</summary>
        private uint RestedUntil(NetworkEntity entity, bool inCommit)
        {
            long interval = entity.Info.Interval, due = (stamp - 1L) / interval * interval;
            if (!inCommit && stamp % interval != 0) due -= interval;
            // The updates that were due in lost datagrams may have had changes.
            Clock clock = session.Clock;
            if (due <= clock.GapEnd && due >= clock.GapStart) due = (clock.GapStart - 1L) / interval * interval;
            return (uint)Math.Max(0, due);
        }

        private void AddCorner(EntityItem corner)
        {
            if (session.Replica.Find(corner.Id)?.Mount is not Slot<Attachment> mount) return;
            mount.Type.Check(corner.Bytes);
            mount.Track?.Insert(Reader.Before(stamp, corner.Back), Codecs.Attachment.Read(ref corner.Bytes, mount.Type));
        }

        private void RunCallbacks()
        {
            foreach (Slot slot in changed) slot.Changed = slot.OnServer && slot.Entity.IsSpawned && slot.Entity.SpawnTick != stamp;
            AnnounceEntities();
            foreach (Slot slot in changed)
            {
                if (!slot.Changed) continue;
                slot.Changed = false;
                try
                {
                    slot.RaiseChange();
                }
                catch (Exception e)
                {
                    session.Client.Fault(slot.Info.Name + ".OnChange", e);
                }
            }
            changed.Clear();
        }
    }
}
