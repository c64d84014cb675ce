using System;
using System.Linq;

namespace Tickwire
{
    internal enum TypeKind
    {
        Bool, Int8, Int16, Int32, Int64, Uint8, Uint16, Uint32, Uint64, Float32, Float64, Vec3, Quat,
        NetId, PeerId, Tick, Owner, String, Bytes, Array, Slice, Map, Struct,
    }

    /// <summary>A layout on the wire, as the manifest describes it.</summary>
    public sealed partial class WireType
    {
        /// <summary>The limits on a type that docs/types.md lists. A manifest past one is refused.</summary>
        private const int MaxDepth = 32, MaxLength = 1 << 24;

        private static readonly string[] KindNames = ("bool int8 int16 int32 int64 uint8 uint16 uint32 uint64 float32 float64 vec3 quat "
            + "netid peerid tick owner string bytes array slice map struct").Split(' ');

        internal readonly TypeKind Kind;
        internal readonly double Step;
        internal readonly int Length;
        internal readonly WireType[] Fields = Array.Empty<WireType>();
        internal readonly string[] Names = Array.Empty<string>();
        /// <summary>Whether the wire holds some value of the type less precisely than memory does.</summary>
        internal readonly bool Rounds;

        private readonly bool varint, unit, raw, ranged;
        private readonly double min, max;
        /// <summary>The bounds of an integer or of a count of steps, and its bytes if they are fixed.</summary>
        private readonly long low, high;
        private readonly int width;
        private readonly long leastBytes = 1;
        private readonly WireType? element;

        /// <summary>Reads a type. With <paramref name="exact"/> it has the form in which nothing is rounded.</summary>
        internal WireType(Json json, bool exact = false, int depth = 0)
        {
            int kind = Array.IndexOf(KindNames, json["kind"].Text);
            if (kind < 0) throw new WireException($"a type has the unknown kind {Json.Quote(json["kind"].Text)}");
            if (depth > MaxDepth) throw new WireException($"a type nests more than {MaxDepth} deep");
            Kind = (TypeKind)kind;
            bool real = Kind is TypeKind.Float32 or TypeKind.Float64 or TypeKind.Vec3;
            if (!(exact && real)) (Step, min, max, unit) = (json["step"].Number, json["min"].Number, json["max"].Number, json["unit"].IsTrue);
            varint = json["varint"].IsTrue || Kind is TypeKind.NetId or TypeKind.PeerId or TypeKind.Tick;
            raw = Kind == TypeKind.Quat && (exact || json["raw"].IsTrue);
            ranged = min != 0 || max != 0;
            Length = (int)json.Integer("len", 0, MaxLength);
            Rounds = Step != 0 || unit || (Kind == TypeKind.Quat && !raw);
            if (Step < 0 || min > max) throw new WireException("a type has a bad step or range");

            if (real && Step != 0)
            {
                high = Kind == TypeKind.Float64 ? (1L << 50) - 1 : (1L << 23) - 1;
                low = -high;
                if (ranged)
                {
                    (min, max) = (Narrowed(min), Narrowed(max));
                    if (Round(min / Step) < low || Round(max / Step) > high) throw new WireException("a type's range has too many steps");
                    (low, high) = ((long)Round(min / Step), (long)Round(max / Step));
                }
            }
            else if (!real)
            {
                width = Kind switch
                {
                    TypeKind.Int8 or TypeKind.Uint8 => 1,
                    TypeKind.Int16 or TypeKind.Uint16 => 2,
                    TypeKind.Int64 or TypeKind.Uint64 => 8,
                    _ => 4,
                };
                high = Signed ? long.MaxValue >> (64 - 8 * width) : (long)(ulong.MaxValue >> (64 - 8 * width));
                low = Signed ? ~high : 0;
                if (ranged) (low, high) = ((long)min, (long)max);
            }
            if (ranged)
            {
                width = 0;
                for (ulong span = (ulong)(high - low); span != 0; span >>= 8) width++;
                if (width == 0) throw new WireException("a type's range holds only one value");
            }

            if (Kind == TypeKind.Struct)
            {
                Names = json["fields"].Items.Select(f => f["name"].Text).ToArray();
                Fields = json["fields"].Items.Select(f => new WireType(f["type"], exact, depth + 1)).ToArray();
                Rounds = Fields.Any(f => f.Rounds);
                leastBytes = Fields.Sum(f => f.leastBytes);
            }
            else if (Kind is TypeKind.Array or TypeKind.Slice or TypeKind.Map)
            {
                element = new WireType(json["elem"], exact, depth + 1);
                if (Kind == TypeKind.Map) element = new WireType(new WireType(json["key"], exact, depth + 1), element);
                if (element.leastBytes == 0) throw new WireException("a type is a list of nothing");
                Rounds = element.Rounds;
                if (Kind == TypeKind.Array) leastBytes = Length * element.leastBytes;
            }
            if (leastBytes > MaxLength) throw new WireException("a type's shortest encoding is too long");
        }

        /// <summary>Makes the type of a map's entries.</summary>
        private WireType(WireType key, WireType value)
        {
            if (!key.IsInteger && key.Kind != TypeKind.String) throw new WireException("a map's keys are neither integers nor strings");
            (Kind, Fields, Names, Rounds) = (TypeKind.Struct, new[] { key, value }, new[] { "key", "value" }, value.Rounds);
        }

        /// <summary>The type of a struct's field, or of any member of a collection.</summary>
        public WireType this[int member] => element ?? Fields[member];

        internal bool Signed => Kind is >= TypeKind.Int8 and <= TypeKind.Int64;

        internal bool IsInteger => Kind is (>= TypeKind.Int8 and <= TypeKind.Uint64) or TypeKind.NetId or TypeKind.PeerId or TypeKind.Tick;

        internal bool HasMembers => Kind >= TypeKind.Array;

        internal bool IsCounted => Kind is TypeKind.Slice or TypeKind.Map;

        /// <summary>How many parts a component of this type has.</summary>
        internal int Parts => Kind == TypeKind.Struct ? Fields.Length : 1;

        internal WireType Part(int i) => Kind == TypeKind.Struct ? Fields[i] : this;

        /// <summary>Describes the layout. Two types are compatible if their descriptions are equal.</summary>
        public override string ToString()
        {
            string options = (varint && Kind < TypeKind.NetId ? " varint" : "") + (unit ? " unit" : "") + (raw ? " raw" : "")
                + (Step != 0 ? FormattableString.Invariant($" step={Step:R}") : "")
                + (ranged ? FormattableString.Invariant($" min={min:R} max={max:R}") : "")
                + (Length != 0 ? $" len={Length}" : "");
            return Kind == TypeKind.Struct
                ? "{" + string.Join("; ", Fields.Select((f, i) => $"{Names[i]} {f}")) + "}"
                : KindNames[(int)Kind] + options + (element != null ? $" of {element}" : "");
        }

        /// <summary>Reads how many members a value has, which for a slice or a map is its first bytes.</summary>
        internal int ReadCount(ref Reader r)
        {
            int count = IsCounted ? r.Count(Length) : Kind == TypeKind.Array ? Length : Fields.Length;
            return element == null || count <= r.Left ? count : throw Reader.CutShort();
        }

        internal void WriteCount(ByteBuffer w, int count)
        {
            if (count > Length) throw new WireException($"a length of {count} is more than {Length}");
            if (Kind != TypeKind.Array) w.Count(count);
        }

        /// <summary>Passes over one value, and throws unless it is valid.</summary>
        internal void Skip(ref Reader r)
        {
            switch (Kind)
            {
                case TypeKind.Bool: ReadBool(ref r); break;
                case TypeKind.Float32 or TypeKind.Float64: ReadFloat(ref r); break;
                case TypeKind.Vec3: ReadVec3(ref r); break;
                case TypeKind.Quat: ReadQuat(ref r); break;
                case TypeKind.Owner: _ = new Owner(r.Varint()); break;
                case TypeKind.String or TypeKind.Bytes: ReadBytes(ref r); break;
                case TypeKind.Map: SkipMap(ref r); break;
                case TypeKind.Array or TypeKind.Slice or TypeKind.Struct:
                    for (int i = 0, count = ReadCount(ref r); i < count; i++) this[i].Skip(ref r);
                    break;
                default: ReadInteger(ref r); break;
            }
        }

        /// <summary>Throws unless the bytes are exactly one valid value.</summary>
        internal void Check(Reader r)
        {
            Skip(ref r);
            r.Finish();
        }

        private void SkipMap(ref Reader r)
        {
            WireType key = this[0][0];
            Reader last = default;
            for (int i = 0, count = ReadCount(ref r); i < count; i++)
            {
                Reader next = r;
                if (i > 0 && key.CompareKeys(last, next) >= 0) throw new WireException("a map's keys do not ascend");
                this[0].Skip(ref r);
                last = next;
            }
        }

        private int CompareKeys(Reader a, Reader b)
        {
            if (Kind == TypeKind.String) return ReadBytes(ref a).Rest.SequenceCompareTo(ReadBytes(ref b).Rest);
            long x = ReadInteger(ref a), y = ReadInteger(ref b);
            return Signed ? x.CompareTo(y) : ((ulong)x).CompareTo((ulong)y);
        }
    }
}
