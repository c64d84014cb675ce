using System;

namespace Tickwire
{
    /// <summary>The baselines of one entity: its last Entities record, and its recent Motion items.</summary>
    internal sealed class MotionHistory
    {
        /// <summary>The protocol asks for the items of 48 ticks.</summary>
        private const int Ticks = 48;

        private MotionSample whole;
        private MotionSample[] items = Array.Empty<MotionSample>();
        private MotionNumber[] numbers = Array.Empty<MotionNumber>();
        private int numbersPerItem;
        private uint newest;

        public ref readonly MotionSample this[uint tick] => ref items[tick % Ticks];

        public ref readonly MotionNumber Number(uint tick, int i) => ref numbers[tick % Ticks * numbersPerItem + i];

        /// <summary>Starts again from the Transform of an Entities record.</summary>
        public void Restart(uint tick, WireType type, Reader transform)
        {
            whole = new MotionSample { Tick = tick };
            (whole.X, whole.Y, whole.Z) = ((int)type[0].ReadSteps(ref transform), (int)type[1].ReadSteps(ref transform), (int)type[2].ReadSteps(ref transform));
            whole.Rotation = (uint)transform.Fixed(4);
        }

        /// <summary>Keeps the item that was last read, or returns false if it is to be passed over.</summary>
        public bool Add(MotionReader item, uint stamp, bool aheadOfGate)
        {
            if (stamp <= whole.Tick || (long)stamp + MotionReader.MaxAge < newest) return false;
            MotionSample newer = default, older = default;
            if ((item.Newer != 0 && !Find(stamp - (uint)item.Newer, out newer)) || (item.Older != 0 && !Find(stamp - (uint)item.Older, out older)))
            {
                return aheadOfGate ? false : throw new WireException($"the motion of entity {item.Id} names a baseline that the client lacks");
            }
            if (items.Length == 0) items = new MotionSample[Ticks];
            if (item.NumberCount > numbersPerItem) Widen(item.NumberCount);
            for (int i = 0; i < item.NumberCount; i++)
            {
                MotionNumber number = item.Numbers[i];
                if (number.Baselines > 0)
                {
                    MotionNumber a = FindNumber(newer, number.Part);
                    if (number.Baselines > 1)
                    {
                        MotionNumber b = FindNumber(older, number.Part);
                        (a.X, a.Y, a.Z) = (item.Predict(a.X, b.X), item.Predict(a.Y, b.Y), item.Predict(a.Z, b.Z));
                    }
                    (number.X, number.Y, number.Z) = (number.X + a.X, number.Y + a.Y, number.Z + a.Z);
                }
                numbers[stamp % Ticks * numbersPerItem + i] = number;
            }
            MotionSample sample = item.Resolve(newer, older);
            (sample.Tick, sample.Numbers) = (stamp, item.NumberCount);
            items[stamp % Ticks] = sample;
            newest = Math.Max(newest, stamp);
            return true;
        }

        private bool Find(uint tick, out MotionSample sample)
        {
            sample = tick <= whole.Tick || items.Length == 0 ? whole : this[tick];
            return sample.Tick == tick;
        }

        private MotionNumber FindNumber(in MotionSample baseline, int part)
        {
            for (int i = 0; i < baseline.Numbers; i++)
            {
                if (Number(baseline.Tick, i).Part == part) return Number(baseline.Tick, i);
            }
            throw new WireException("a motion item's number has no baseline");
        }

        private void Widen(int count)
        {
            var wider = new MotionNumber[Ticks * count];
            for (int i = 0; i < Ticks; i++) Array.Copy(numbers, i * numbersPerItem, wider, i * count, numbersPerItem);
            (numbers, numbersPerItem) = (wider, count);
        }
    }
}
