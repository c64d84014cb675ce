using System;

namespace Tickwire
{
    /// <summary>The client's tick, ahead of the server's, and its view time, behind. docs/timing.md has the rules.</summary>
    internal sealed class Clock
    {
        /// <summary>The view time counts in sixteenths of a tick.</summary>
        private const int Parts = 16;
        private const int FarTicks = 8, SlowEvery = 8, LossSeconds = 5, MaxLeadSeconds = 3, MaxLag = ushort.MaxValue;

        public readonly bool RunsAhead;
        /// <summary>How many ticks of inputs and predictions are kept: more than the client can be ahead.</summary>
        public readonly int History;
        public uint Steps, Tick, Newest;
        /// <summary>The stamps on either side of the last datagrams that were lost or overtaken.</summary>
        public uint GapStart, GapEnd;

        private readonly int tickRate, sendInterval, inputMargin, viewMargin;
        private readonly WorstCase inputDelay, stateDelay;
        private readonly long[] viewAtTick;
        private long view, lossyUntil;
        private uint newestDatagram;
        private bool viewIsSet;

        public Clock(NetworkClient client, uint tick, int sendInterval, bool runsAhead)
        {
            (tickRate, Tick, Newest, this.sendInterval, RunsAhead) = (client.TickRate, tick, tick, sendInterval, runsAhead);
            int Ticks(TimeSpan margin) => (int)Math.Ceiling(Math.Min(margin.TotalSeconds, 0.5) * tickRate);
            (inputMargin, viewMargin) = (Ticks(client.Config.InputMargin), Ticks(client.Config.ViewMargin));
            (inputDelay, stateDelay) = (new WorstCase(tickRate), new WorstCase(tickRate));
            History = MaxLeadSeconds * tickRate + 2 * FarTicks;
            viewAtTick = new long[History];
            view = (long)tick * Parts;
        }

        public bool IsSet => inputDelay.IsKnown;

        public double ViewTime => (double)view / Parts;

        public double ViewTimeAt(uint tick) => (double)viewAtTick[tick % History] / Parts;

        public uint LagAt(uint tick) => Lag(tick, viewAtTick[tick % History]);

        /// <summary>The lag of a moment that was drawn.</summary>
        public uint LagOf(double viewTime) => Lag(Tick, (long)Math.Round(viewTime * Parts));

        public void Hear(Frame datagram, bool afterGap)
        {
            uint stamp = datagram.Stamp;
            if (afterGap) (GapStart, GapEnd) = (newestDatagram, stamp);
            if (afterGap || (datagram.Header.Missing & 0xff00) != 0) lossyUntil = Steps + LossSeconds * tickRate;
            newestDatagram = Math.Max(newestDatagram, stamp);
            Newest = Math.Max(Newest, stamp);
            stateDelay.Add((long)Steps - stamp, Steps);
            if (datagram.Timing != 0) inputDelay.Add((long)stamp - datagram.Timing, Steps);
        }

        /// <summary>Moves the view time on by a step, and returns how many ticks to run in it.</summary>
        public int Advance()
        {
            bool lossy = Steps < lossyUntil;
            AdvanceView(Math.Max(viewMargin, !lossy ? sendInterval : sendInterval == 1 ? 2 : 2 * sendInterval + 1));
            if (!RunsAhead)
            {
                long heard = stateDelay.IsKnown ? Steps - stateDelay.Value : Tick + 1L;
                if (Math.Abs(heard - 1 - Tick) > 2) JumpTo(heard - 1);
                return 1;
            }
            long limit = Newest + (long)MaxLeadSeconds * tickRate;
            if (Tick >= limit) return 0;
            if (!IsSet) return 1;
            long target = Math.Min(limit, Steps + inputDelay.Value + Math.Max(inputMargin, lossy ? 2 : 1)), behind = target - 1 - Tick;
            if (behind > FarTicks) JumpTo(target - 1);
            else if (behind > 0) return 2;
            if (behind >= -1) inputDelay.Dropped = false;
            else if (inputDelay.Dropped || behind < -tickRate || Steps % SlowEvery == 0) return 0;
            return 1;
        }

        public void NextTick()
        {
            if (Tick < uint.MaxValue) Tick++;
            viewAtTick[Tick % History] = view;
        }

        private static uint Lag(uint tick, long view) => (uint)Math.Max(0, Math.Min(MaxLag, (long)tick * Parts - view));

        private void JumpTo(long tick)
        {
            tick = Math.Max(0, Math.Min(tick, uint.MaxValue));
            for (long t = Math.Max(Tick + 1L, tick - History); t <= tick; t++) viewAtTick[t % History] = view;
            Tick = (uint)tick;
        }

        private void AdvanceView(int margin)
        {
            view += Parts;
            if (!stateDelay.IsKnown) return;
            long late = (Steps - stateDelay.Value - margin) * Parts - view;
            bool jump = !viewIsSet || stateDelay.Dropped || late < -FarTicks * Parts || late > tickRate * Parts;
            view += jump ? late : Math.Sign(late);
            (viewIsSet, stateDelay.Dropped) = (true, false);
        }

        /// <summary>The largest measurement of the last one to two seconds.</summary>
        private sealed class WorstCase
        {
            /// <summary>So many measurements in a row, each so many ticks better than all before, show that a stall is over.</summary>
            private const int Streak = 3, Better = 3;

            /// <summary>Set when the value has fallen at once, after a stall.</summary>
            public bool Dropped;

            private readonly int period;
            private (long Best, long Worst) current, previous;
            private long periodEnd, streakWorst;
            private int streak;

            public WorstCase(int period) => this.period = period;

            public bool IsKnown { get; private set; }

            public long Value => Math.Max(current.Worst, previous.Worst);

            public void Add(long value, uint step)
            {
                if (IsKnown && value + Better <= Math.Min(current.Best, previous.Best))
                {
                    streakWorst = streak++ == 0 ? value : Math.Max(streakWorst, value);
                    if (streak < Streak) return;
                    (value, IsKnown, Dropped) = (streakWorst, false, true);
                }
                streak = 0;
                if (!IsKnown || step >= periodEnd) (previous, current, periodEnd) = (IsKnown ? current : (value, value), (value, value), step + period);
                current = (Math.Min(current.Best, value), Math.Max(current.Worst, value));
                IsKnown = true;
            }
        }
    }
}
