using System;
using System.Collections.Generic;

namespace Tickwire
{
    // The Entities section: spawns, and changes of owner, holder and components.
    internal sealed partial class StateReader
    {
        private readonly List<(int Index, bool Granted, Reader Value)> components = new List<(int, bool, Reader)>();
        private readonly List<NetworkEntity> spawned = new List<NetworkEntity>();
        private readonly List<Action> announcements = new List<Action>();

        private void ReadEntity(ref Reader r)
        {
            Manifest manifest = session.Manifest;
            uint id = r.UInt32();
            int kind = r.Count(int.MaxValue);
            if (id == 0 || kind >= manifest.Kinds.Length) throw new WireException("an entity has no id, or an unknown kind");
            (Owner creator, Owner owner, uint holder) = (new Owner(r.Varint()), new Owner(r.Varint()), r.UInt32());
            components.Clear();
            for (int count = r.Count(manifest.Components.Length), last = -1; count > 0; count--)
            {
                int head = r.Count(2 * manifest.Components.Length - 1);
                if (head >> 1 <= last) throw new WireException("an entity's components do not ascend");
                last = head >> 1;
                components.Add((last, (head & 1) != 0, r.Sized()));
            }
            if (components.Count == 0 || components[0].Index != 0) throw new WireException("an entity has no Transform");

            NetworkEntity entity = session.Replica.Find(id) ?? Spawn(id, manifest.Kinds[kind], owner);
            if (entity.Info != manifest.Kinds[kind]) throw new WireException($"{entity} has changed its kind");
            (Owner wasOwner, uint wasHolder) = (entity.Owner, entity.Holder);
            (entity.Creator, entity.Owner, entity.Holder, entity.StateTick, entity.StreamedTick) = (creator, owner, holder, stamp, stamp);
            bool known = entity.SpawnTick != stamp;
            TakeComponents(entity, known);
            entity.Motion.Restart(stamp, entity.Pose.Type, entity.Pose.Wire.Read());
            UpdateControl(entity, ownerChanged: !known || wasOwner != owner);
            if (known && (wasOwner != owner || wasHolder != holder)) Announce(entity, () => entity.Kind.RaiseControlChange(entity, wasOwner, wasHolder));
        }

        private NetworkEntity Spawn(uint id, KindInfo kind, Owner owner)
        {
            NetworkEntity? entity = null;
            foreach ((int index, _, Reader value) in components)
            {
                if (index == session.Manifest.SpawnKey && owner.Peer == session.Client.PeerId) entity = session.Predictor.Confirm(kind, value);
            }
            entity ??= session.Replica.Create(kind);
            session.Replica.Name(entity, id);
            entity.SpawnTick = stamp;
            spawned.Add(entity);
            return entity;
        }

        private void TakeComponents(NetworkEntity entity, bool known)
        {
            var all = new List<(Slot, int)>();
            for (int index = 0, next = 0; index < entity.Slots.Length; index++)
            {
                if (next == components.Count || components[next].Index != index)
                {
                    if (entity.Slots[index] is Slot absent) Remove(absent, known);
                    continue;
                }
                Reader value = components[next++].Value;
                Slot slot = session.Replica.SlotOf(entity, index);
                if (!(slot.OnServer && slot.Info.SpawnOnly) && slot.SetWhole(value)) Mark(slot);
                if (!slot.OnServer)
                {
                    slot.OnServer = true;
                    if (!slot.Predicted) slot.Revert();
                    if (known) Announce(entity, slot.Announce(added: true));
                }
                for (int part = 0; part < slot.Type.Parts && !slot.Info.SpawnOnly; part++) all.Add((slot, part));
            }
            entity.Parts = all.ToArray();
            // Having no parent is a sample too, or a later one would be shown before its time.
            if (!known && entity.Mount != null) Mark(entity.Mount);
        }

        private void Remove(Slot slot, bool known)
        {
            if (slot.OnServer)
            {
                if (known) Announce(slot.Entity, slot.Announce(added: false));
                slot.OnServer = false;
                Mark(slot);
            }
            if (!slot.Predicted) slot.Revert();
        }

        /// <summary>Starts and ends this client's inputs, prediction and writes.</summary>
        private void UpdateControl(NetworkEntity entity, bool ownerChanged)
        {
            List<NetworkEntity> controlled = session.Replica.Controlled;
            if (!entity.IsOwned && !entity.IsHeld) controlled.Remove(entity);
            else if (!controlled.Contains(entity)) controlled.Add(entity);
            if (ownerChanged)
            {
                entity.Inputs = entity.IsOwned ? new InputBuffer?[session.Manifest.Inputs.Length] : Array.Empty<InputBuffer?>();
                session.Predictor.OwnerChanged(entity);
            }
            foreach (Slot? slot in entity.Slots)
            {
                if (slot == null) continue;
                int index = slot.Info.Index;
                bool moves = (entity.Info.OwnerMoves && entity.IsOwned) || (entity.Info.Shared && entity.IsHeld);
                bool writable = slot.OnServer && (index == 0 ? moves : slot.Info.OwnerWrites && entity.IsOwned);
                if (writable == slot.Writable && !(writable && components.Exists(c => c.Index == index && c.Granted))) continue;
                // A client that asked for a shared object has been moving it since.
                bool asked = index == 0 && entity.HoldRequests > 0 && writable != slot.Writable;
                slot.Sent = writable ? new ByteBuffer() : null;
                slot.Sent?.Set(slot.Wire.Span);
                if (!asked && !slot.Predicted) slot.Revert();
            }
        }

        private void Announce(NetworkEntity entity, Action? announcement)
        {
            if (announcement != null && entity.IsSpawned) announcements.Add(announcement);
        }

        private void AnnounceEntities()
        {
            foreach (NetworkEntity entity in spawned)
            {
                if (session.View.Waits(entity)) session.View.DeferSpawn(entity, stamp);
                else session.Replica.Start(entity);
            }
            foreach (Action announcement in announcements) session.Client.Run("OnAdd or OnRemove", announcement);
            spawned.Clear();
            announcements.Clear();
        }
    }
}
