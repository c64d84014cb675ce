using System;
using System.Collections.Generic;

namespace Tickwire
{
    /// <summary>Runs the calls that arrive, and queues those that the game makes.</summary>
    internal sealed class Calls
    {
        /// <summary>The protocol's limits on one call's arguments. A larger call is dropped as too_large.</summary>
        private const int MaxReliableArgs = 256 << 10, MaxUnreliableArgs = 1024;
        /// <summary>Half of what a commit may hold, which leaves room for writes. Further calls in a step are dropped as over_limit.</summary>
        private const int MaxQueued = 1 << 20;

        public readonly OpenRequests Requests;
        public readonly Confirmations Confirmations;
        /// <summary>This step's runs. Subscriptions outlast a change of scene, and each unreliable run has its size before it.</summary>
        public readonly ByteBuffer Reliable = new ByteBuffer(256), Subscriptions = new ByteBuffer(), Unreliable = new ByteBuffer(256);
        public readonly ByteBuffer Args = new ByteBuffer(256);
        /// <summary>The entities that have a call in Reliable.</summary>
        public readonly HashSet<NetworkEntity> Called = new HashSet<NetworkEntity>();
        /// <summary>The view time that was last drawn, if a call was made between two steps.</summary>
        public double? DrawnAt;

        private readonly Session session;
        private readonly ByteBuffer run = new ByteBuffer(256);

        public Calls(Session session) => (this.session, Requests, Confirmations) = (session, new OpenRequests(session), new Confirmations(session));

        private NetworkClient Client => session.Client;

        public void Receive(Frame frame)
        {
            if (frame.Stamp < session.SceneCommit) return;
            MethodInfo[] methods = session.Manifest.Methods;
            for (var call = new CallReader(frame[Tag.Calls], frame.Stamp); call.Next();)
            {
                if (call.Method >= methods.Length) throw new WireException($"there is no method {call.Method}");
                MethodInfo method = methods[call.Method];
                NetworkEntity? entity = method.OnEntity ? session.Replica.Find(call.Entity) : null;
                if (method.Reply == null) method.Args.Check(call.Args);
                if (method.OnEntity && (entity == null || entity.IsDestroyed || frame.Stamp < entity.SpawnTick))
                {
                    // An unreliable call often arrives after its entity has gone, which is not worth a warning.
                    Client.Stats.DroppedCalls++;
                }
                else if (entity != null && session.View.Waits(entity))
                {
                    session.View.DeferCall(entity, frame.Stamp, method, call);
                }
                else
                {
                    if (entity != null) session.View.Release(all: false, of: entity);
                    Run(method, entity, call.From, call.Made, call.Args);
                }
            }
        }

        public void Run(MethodInfo method, NetworkEntity? entity, uint from, uint made, Reader args)
        {
            try
            {
                if (entity is { IsGone: true }) Client.Stats.DroppedCalls++;
                else if (method.Handle == null) Client.Drop(method.Name, "unknown_method");
                else if (Lacks(entity, method)) Client.Drop(method.Name, "missing_component");
                else if (!method.Handle.Receive(entity, from, made, args)) Client.Drop(method.Name, "no_handler");
            }
            catch (Exception e)
            {
                Client.Fault(method.Name, e);
            }
        }

        /// <summary>Whether the game may make a call now. If not, the call has been dropped.</summary>
        public bool Allows(MethodInfo method, NetworkEntity? entity)
        {
            if (session.Predictor.Replaying) return false;
            string? reason = !session.Ready ? "not_ready"
                : session.Ending ? "match_ended"
                : Client.Config.Spectator || method.Kind is "client" or "multicast" ? "wrong_side"
                : !method.OnEntity ? null
                : entity == null || entity.NetId == 0 ? "unknown_entity"
                : entity.IsDestroyed || entity.IsGone ? "despawned"
                : !method.AnyCaller && !entity.IsOwned ? "not_owner"
                : Lacks(entity, method) ? "missing_component"
                : null;
            return reason == null || Client.Drop(method.Name, reason);
        }

        public bool Queue(MethodInfo method, NetworkEntity? entity, ReadOnlySpan<byte> args)
        {
            WriteRun(method, entity, args);
            if (args.Length > (method.Reliable ? MaxReliableArgs : MaxUnreliableArgs)) return Client.Drop(method.Name, "too_large");
            if (Reliable.Length + Unreliable.Length + run.Length > MaxQueued) return Client.Drop(method.Name, "over_limit");
            if (!method.Reliable) Unreliable.Sized(run.Span);
            else Reliable.Bytes(run.Span);
            if (method.Reliable && entity != null) Called.Add(entity);
            if (Client.Fraction > 0) DrawnAt = session.Clock.ViewTime + Client.Fraction;
            return true;
        }

        /// <summary>Calls one of the engine's own methods.</summary>
        public bool SendBuiltin(string name, NetworkEntity? entity, ReadOnlySpan<byte> args)
        {
            MethodInfo method = Builtin(name);
            if (entity != null && !Allows(method, entity)) return false;
            // It is small, and dropping it would leave the two sides waiting for each other.
            WriteRun(method, entity, args);
            Reliable.Bytes(run.Span);
            if (entity != null) Called.Add(entity);
            return true;
        }

        public bool SendFlag(string name, NetworkEntity entity, bool flag) => SendBuiltin(name, entity, new[] { flag ? (byte)1 : (byte)0 });

        public bool Subscribe(uint group, bool on)
        {
            MethodInfo method = Builtin("tickwire.Subscribe");
            if (session.Stopped) return Client.Drop(method.Name, "not_ready");
            if (Subscriptions.Length > MaxQueued / 8) return Client.Drop(method.Name, "over_limit");
            Args.Clear().Varint(group);
            Args.Byte(on ? 1 : 0);
            WriteRun(method, null, Args.Span);
            Subscriptions.Bytes(run.Span);
            return true;
        }

        public void Sent(uint commit)
        {
            Confirmations.Sent(commit);
            Subscriptions.Clear();
            ClearQueues();
        }

        /// <summary>Drops what is queued, and ends all that awaits an answer.</summary>
        public void Abandon(RequestError why)
        {
            ClearQueues();
            Requests.EndAll(why);
            Confirmations.EndAll();
        }

        private void ClearQueues()
        {
            Reliable.Clear();
            Unreliable.Clear();
            Called.Clear();
            DrawnAt = null;
        }

        private MethodInfo Builtin(string name) =>
            Array.Find(session.Manifest.Methods, m => m.Name == name) ?? throw new WireException($"the server's manifest lacks {name}");

        private static bool Lacks(NetworkEntity? entity, MethodInfo method)
        {
            if (entity == null || method.Component == "") return false;
            foreach (Slot? slot in entity.Slots)
            {
                if (slot is { Present: true } && slot.Info.Name == method.Component) return false;
            }
            return true;
        }

        private void WriteRun(MethodInfo method, NetworkEntity? entity, ReadOnlySpan<byte> args)
        {
            run.Clear().Count(method.Index << 2);
            run.Count(args.Length);
            run.Count(1);
            run.Bytes(args);
            run.Varint(Zigzag.Encode(entity?.NetId ?? 0) << 1);
        }
    }
}
