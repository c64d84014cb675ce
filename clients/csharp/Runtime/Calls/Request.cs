using System;
using System.Text;

namespace Tickwire
{
    public enum RequestError
    {
        None,
        /// <summary>The other side said no, and gave a reason.</summary>
        Refused,
        /// <summary>No reply came in time. The handler may still have run.</summary>
        TimedOut,
        /// <summary>The other side had no handler, or its handler failed.</summary>
        Failed,
        SceneChanged,
        Disconnected,
    }

    /// <summary>How a request ended.</summary>
    public readonly struct Reply<T>
    {
        internal Reply(T value, RequestError error, string refusal) => (Value, Error, Refusal) = (value, error, refusal);

        /// <summary>The answer, if <see cref="Ok"/>.</summary>
        public T Value { get; }

        public RequestError Error { get; }

        /// <summary>The reason for a refusal.</summary>
        public string Refusal { get; }

        public bool Ok => Error == RequestError.None;

        public static implicit operator Reply<T>(T value) => new Reply<T>(value, RequestError.None, "");

        public static Reply<T> Refuse(string reason) => new Reply<T>(default!, RequestError.Refused, reason);

        public override string ToString() => Ok ? $"{Value}" : Error == RequestError.Refused ? $"refused: {Refusal}" : Error.ToString();
    }

    /// <summary>An RPC that gets a reply. Either side may ask.</summary>
    public sealed class Request<TQuestion, TAnswer> : Method
    {
        private const int Question = 0, Answer = 1, Refusal = 2, Failure = 3;
        /// <summary>At three bytes each, so many characters fit the 1,024 bytes of a refusal. The rest is cut.</summary>
        private const int MaxRefusal = 341;

        private readonly Codec<TQuestion> questions;
        private readonly Codec<TAnswer> answers;
        private Action<TQuestion, Action<Reply<TAnswer>>>? handler;

        public Request(NetworkClient client, string name, Codec<TQuestion> questions, Codec<TAnswer> answers) : base(client, name) =>
            (this.questions, this.answers) = (questions, answers);

        /// <summary>Asks the server. Unless this returns false, <paramref name="done"/> runs exactly once.</summary>
        public bool Ask(TQuestion question, int timeoutTicks, Action<Reply<TAnswer>> done)
        {
            if (timeoutTicks < 1) return Client.Drop(Name, "malformed", "the time-out must be at least 1 tick");
            if (Begin(null) is not Calls calls) return false;
            if (calls.Requests.IsFull) return Client.Drop(Name, "over_limit", "too many requests are open");
            ByteBuffer bytes = calls.Args.Clear();
            bytes.Varint(calls.Requests.NextId << 2 | Question);
            if (!Encode(bytes, questions, Info!.Args, question) || !calls.Queue(Info, null, bytes.Span)) return false;
            WireType type = Info.Reply!;
            calls.Requests.Add(this, timeoutTicks, (error, body) => done(new Reply<TAnswer>(
                error == RequestError.None ? answers.Read(ref body, type) : default!, error, error == RequestError.Refused ? Encoding.UTF8.GetString(body.Rest) : "")));
            return true;
        }

        /// <summary>Answers the server's questions at once.</summary>
        public void Handle(Func<TQuestion, Reply<TAnswer>> answer) => handler = (question, reply) => reply(answer(question));

        /// <summary>Answers them through an action, which may be called in a later step.</summary>
        public void HandleLater(Action<TQuestion, Action<Reply<TAnswer>>> answer) => handler = answer;

        internal override bool Receive(NetworkEntity? entity, uint from, uint made, Reader args)
        {
            ulong head = args.Varint(), id = head >> 2;
            int turn = (int)(head & 3);
            if (turn == Question) return Respond(id, args);
            if (turn == Answer) Info!.Reply!.Check(args);
            Client.Session!.Calls.Requests.End(this, id, turn == Answer ? RequestError.None : turn == Refusal ? RequestError.Refused : RequestError.Failed, args);
            return true;
        }

        private bool Respond(ulong id, Reader args)
        {
            (Session session, MethodInfo info) = (Client.Session!, Info!);
            uint scene = session.SceneCommit;
            bool replied = false;
            void Send(Reply<TAnswer> reply)
            {
                if (replied || session.Stopped || session.SceneCommit != scene) return;
                replied = true;
                var bytes = new ByteBuffer();
                bytes.Varint(id << 2 | (uint)(reply.Ok ? Answer : reply.Error == RequestError.Refused ? Refusal : Failure));
                if (reply.Error == RequestError.Refused) bytes.Bytes(Encoding.UTF8.GetBytes(reply.Refusal.Substring(0, Math.Min(reply.Refusal.Length, MaxRefusal))));
                if ((!reply.Ok || Encode(bytes, answers, info.Reply!, reply.Value)) && session.Calls.Queue(info, null, bytes.Span)) return;
                bytes.Clear().Varint(id << 2 | Failure);
                session.Calls.Queue(info, null, bytes.Span);
            }

            bool handled = false;
            try
            {
                info.Args.Check(args);
                handler?.Invoke(questions.Read(ref args, info.Args), Send);
                handled = handler != null;
            }
            finally
            {
                if (!handled) Send(new Reply<TAnswer>(default!, RequestError.Failed, ""));
            }
            return handled;
        }
    }
}
