using System;
using System.Collections.Generic;

namespace Tickwire
{
    /// <summary>Runs the step functions ahead of the server, and again after a correction.</summary>
    internal sealed class Predictor
    {
        /// <summary>Covers a spawn in every tick of the longest lead. Past it Spawn returns null, and the server's comes as any other.</summary>
        private const int MaxUnconfirmed = 1024;

        private readonly Session session;
        /// <summary>The confirmed entities, parents first, and the predicted spawns in the order of their making.</summary>
        private readonly List<NetworkEntity> confirmed = new List<NetworkEntity>(), unconfirmed = new List<NetworkEntity>();
        /// <summary>What the running step function has spawned.</summary>
        private readonly List<NetworkEntity> made = new List<NetworkEntity>();
        private readonly ByteBuffer input = new ByteBuffer(InputInfo.MaxBytes);
        private NetworkEntity? stepped;

        public Predictor(Session session) => this.session = session;

        public bool Replaying { get; private set; }

        public void OwnerChanged(NetworkEntity entity)
        {
            if (entity.IsOwned && entity.Info.Predicted.Length > 0 && entity.Kind.Predicts && session.Clock.RunsAhead)
            {
                entity.Prediction ??= new Prediction(entity);
                if (!confirmed.Contains(entity)) confirmed.Add(entity);
            }
            else
            {
                entity.Prediction?.End();
                Forget(entity);
            }
        }

        public void Forget(NetworkEntity entity)
        {
            if (entity.Prediction == null) return;
            entity.Prediction = null;
            confirmed.Remove(entity);
            unconfirmed.Remove(entity);
        }

        /// <summary>Returns the predicted spawn that a tickwire.SpawnKey names, if there is one.</summary>
        public NetworkEntity? Confirm(KindInfo kind, Reader key)
        {
            (uint by, uint tick, uint ordinal) = (key.UInt32(), key.UInt32(), key.UInt32());
            NetworkEntity? entity = unconfirmed.Find(
                e => e.Info == kind && e.Prediction!.Key is SpawnKey k && (k.Maker.NetId, k.InputTick, k.Ordinal) == (by, tick, ordinal));
            if (entity == null) return null;
            unconfirmed.Remove(entity);
            entity.Prediction!.Key = null;
            return entity;
        }

        public NetworkEntity? Spawn(KindInfo kind, Step step)
        {
            NetworkEntity maker = step.Entity;
            if (maker != stepped) throw new InvalidOperationException("only a running step function can spawn");
            if (!kind.PredictedSpawn) throw new InvalidOperationException($"the kind {kind.Name} is not declared PredictedSpawn");
            uint ordinal = 0;
            foreach (NetworkEntity earlier in made) ordinal += earlier.Info == kind ? 1u : 0;

            NetworkEntity? entity = null;
            foreach (NetworkEntity doubted in unconfirmed)
            {
                SpawnKey key = doubted.Prediction!.Key!;
                if (!key.InDoubt || key.Maker != maker || doubted.Info != kind) continue;
                if (entity == null || (key.InputTick, key.Ordinal) == (step.InputTick, ordinal)) entity = doubted;
            }
            if (entity == null)
            {
                if (step.Tick <= session.CompleteTick || unconfirmed.Count == MaxUnconfirmed) return null;
                entity = session.Replica.Create(kind);
                (entity.Owner, entity.Creator) = (maker.Owner, maker.Owner);
                entity.Prediction = new Prediction(entity) { Key = new SpawnKey { Maker = maker } };
                unconfirmed.Add(entity);
            }
            foreach (Slot? slot in entity.Slots) slot?.Revert();
            (entity.Transform, entity.Pose.Present) = (NetTransform.At(default), true);
            Prediction prediction = entity.Prediction!;
            (prediction.Key!.InputTick, prediction.Key.Ordinal, prediction.Key.Born, prediction.Key.InDoubt) = (step.InputTick, ordinal, step.Tick, false);
            (prediction.Tick, prediction.Slack) = (step.Tick, maker.Parent != null ? 2 * kind.Transform[0].Step : 0);
            Doubt(entity);
            made.Add(entity);
            return entity;
        }

        /// <summary>Compares what has come from the server with what was predicted, and replays where they differ.</summary>
        public void Reconcile()
        {
            SortParentsFirst();
            foreach (NetworkEntity entity in confirmed) Reconcile(entity, entity.Prediction!);
            for (int i = 0; i < unconfirmed.Count; i++)
            {
                NetworkEntity entity = unconfirmed[i];
                SpawnKey key = entity.Prediction!.Key!;
                // The server's spawn would have come in the commit of its tick. A late press is known from the maker's state.
                bool passed = key.Born <= session.CompleteTick && (key.Maker.Prediction == null || key.Maker.StateTick >= key.Born);
                if (passed || (key.InDoubt && key.Born > key.Maker.StateTick) || session.Ending)
                {
                    session.Replica.Stop(entity, DespawnReason.Withdrawn);
                    i--;
                    continue;
                }
                key.InDoubt = false;
                Advance(entity, entity.Prediction.Newest);
            }
            foreach (NetworkEntity entity in confirmed) entity.Prediction!.BeginStep();
            foreach (NetworkEntity entity in unconfirmed) entity.Prediction!.BeginStep();
        }

        /// <summary>Brings every predicted entity to the client's tick.</summary>
        public void Predict()
        {
            foreach (NetworkEntity entity in confirmed) Advance(entity, session.Clock.Tick);
            for (int i = 0; i < unconfirmed.Count; i++) Advance(unconfirmed[i], session.Clock.Tick);
        }

        private void Reconcile(NetworkEntity entity, Prediction prediction)
        {
            uint tick = entity.StateTick;
            if (tick == prediction.Compared) return;
            prediction.Compared = tick;
            bool drifted = true, known = prediction.Recorded(tick);
            string? wrong = known ? prediction.Compare(out drifted) : null;
            prediction.Slack = 0;
            // Drift within the tolerance is taken out too, but is no correction.
            if (wrong == null && !drifted) return;
            NetTransform before = entity.Transform;
            prediction.Rewind();
            Doubt(entity);
            if (!session.Ending) Advance(entity, prediction.Newest);
            if (prediction.Newest != 0) prediction.Ease(before);
            if (wrong != null && !session.Ending) session.Client.RaiseCorrection(entity, tick, wrong);
        }

        private void Doubt(NetworkEntity maker)
        {
            foreach (NetworkEntity entity in unconfirmed) entity.Prediction!.Key!.InDoubt |= entity.Prediction.Key.Maker == maker;
        }

        private void Advance(NetworkEntity entity, uint to)
        {
            Prediction prediction = entity.Prediction!;
            if (prediction.Tick + (long)session.Clock.History < to) prediction.Tick = to - (uint)session.Clock.History;
            while (prediction.Tick < to)
            {
                Replaying = ++prediction.Tick <= prediction.Newest;
                if (!Replaying) session.Client.Stats.PredictedTicks++;
                Simulate(entity, prediction, prediction.Tick);
                prediction.Record();
                prediction.Newest = Math.Max(prediction.Newest, prediction.Tick);
            }
            Replaying = false;
        }

        private void Simulate(NetworkEntity entity, Prediction prediction, uint tick)
        {
            if (entity.Parent is NetworkEntity parent) entity.Transform = session.View.SeenAt(parent, tick).ToWorld(entity.Mount!.Value.Local);
            NetTransform before = entity.Transform;
            stepped = entity;
            try
            {
                foreach (InputInfo info in session.Manifest.Inputs) RunInput(entity, prediction, info, tick);
                entity.Kind.RunStep(entity, new Step(entity, tick, tick, false));
            }
            catch (Exception e)
            {
                session.Client.Fault("a step function of " + entity.Info.Name, e);
            }
            stepped = null;
            bool moved = before.Position != entity.Position || !before.Rotation.Equals(entity.Transform.Rotation);
            if (moved && entity.Parent is NetworkEntity now) entity.Mount!.Value.Local = session.View.SeenAt(now, tick).ToLocal(entity.Transform);

            Replaying = false;
            foreach (NetworkEntity spawn in made)
            {
                Prediction p = spawn.Prediction!;
                p.Record();
                (p.Previous, p.Newest) = (spawn.Transform, Math.Max(p.Newest, tick));
                session.Replica.Start(spawn);
            }
            made.Clear();
        }

        private void RunInput(NetworkEntity entity, Prediction prediction, InputInfo info, uint tick)
        {
            InputBuffer? buffer = info.Index < entity.Inputs.Length ? entity.Inputs[info.Index] : null;
            prediction.Running[info.Index] |= buffer != null && buffer.Began(tick);
            if (!prediction.Running[info.Index]) return;
            (uint inputTick, bool guessed) = (tick, true);
            bool chosen = buffer != null && buffer.Choose(tick, session.Client.TickRate, prediction.Acted[info.Index], input, out inputTick, out guessed);
            info.Handle?.RunStep(new Step(entity, tick, inputTick, guessed), chosen ? input.Read() : (Reader?)null);
        }

        private void SortParentsFirst()
        {
            for (int i = 1; i < confirmed.Count && session.Manifest.Attachment >= 0; i++)
            {
                for (int j = i; j > 0 && Depth(confirmed[j]) < Depth(confirmed[j - 1]); j--) (confirmed[j], confirmed[j - 1]) = (confirmed[j - 1], confirmed[j]);
            }
        }

        private static int Depth(NetworkEntity entity)
        {
            int depth = 0;
            for (NetworkEntity? above = entity.Parent; above != null && depth < View.MaxDepth; above = above.Parent) depth++;
            return depth;
        }
    }
}
