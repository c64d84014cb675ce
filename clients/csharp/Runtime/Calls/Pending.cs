using System;
using System.Collections.Generic;

namespace Tickwire
{
    /// <summary>The client's requests that await their replies.</summary>
    internal sealed class OpenRequests
    {
        /// <summary>Far above real use. Past it a request is dropped as over_limit.</summary>
        private const int MaxOpen = 4096;

        private readonly Session session;
        private readonly List<(ulong Id, Method Method, long Deadline, Action<RequestError, Reader> Done)> open =
            new List<(ulong, Method, long, Action<RequestError, Reader>)>();

        public OpenRequests(Session session) => this.session = session;

        public ulong NextId { get; private set; } = 1;

        public bool IsFull => open.Count >= MaxOpen;

        public void Add(Method method, int timeoutTicks, Action<RequestError, Reader> done) =>
            open.Add((NextId++, method, (long)session.Clock.Steps + timeoutTicks, done));

        public void End(Method method, ulong id, RequestError error, Reader body)
        {
            int at = open.FindIndex(request => request.Id == id && request.Method == method);
            if (at >= 0) EndAt(at, error, body);
        }

        public void Expire()
        {
            for (int i = 0; i < open.Count; i++)
            {
                if (open[i].Deadline <= session.Clock.Steps) EndAt(i--, RequestError.TimedOut, default);
            }
        }

        public void EndAll(RequestError error)
        {
            while (open.Count > 0) EndAt(0, error, default);
        }

        private void EndAt(int at, RequestError error, Reader body)
        {
            var request = open[at];
            open.RemoveAt(at);
            session.Client.Run(request.Method.Name, () => request.Done(error, body));
        }
    }

    /// <summary>What waits until the server has handled the client's calls so far, and has sent an entity's state after them.</summary>
    internal sealed class Confirmations
    {
        private readonly Session session;
        /// <summary>In the order of their commits. One that is yet to be sent has the stamp 0.</summary>
        private readonly List<(uint Commit, NetworkEntity Entity, Action<bool> Done)> waiting = new List<(uint, NetworkEntity, Action<bool>)>();

        public Confirmations(Session session) => this.session = session;

        /// <summary>The action is told whether the client still has the entity.</summary>
        public bool Add(NetworkEntity entity, Action<bool> done)
        {
            if (!session.Calls.SendBuiltin("tickwire.Confirm", entity, default)) return false;
            waiting.Add((0, entity, done));
            return true;
        }

        public void Sent(uint commit)
        {
            for (int i = waiting.Count - 1; i >= 0 && waiting[i].Commit == 0; i--) waiting[i] = (commit, waiting[i].Entity, waiting[i].Done);
        }

        public void Settle(uint seen)
        {
            for (int i = 0; i < waiting.Count; i++)
            {
                (uint commit, NetworkEntity entity, _) = waiting[i];
                if (entity.IsGone || (commit != 0 && commit <= seen)) EndAt(i--, !entity.IsGone);
            }
        }

        public void EndAll()
        {
            while (waiting.Count > 0) EndAt(0, false);
        }

        private void EndAt(int at, bool alive)
        {
            Action<bool> done = waiting[at].Done;
            waiting.RemoveAt(at);
            session.Client.Run("the answer to a request for an entity", () => done(alive));
        }
    }
}
