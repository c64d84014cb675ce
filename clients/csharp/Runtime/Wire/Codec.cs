using System;
using System.Collections.Generic;
using System.Text;

namespace Tickwire
{
    /// <summary>Turns values into bytes and back. The generated file has one for each struct.</summary>
    public abstract class Codec<T>
    {
        /// <summary>Reads a value from bytes that have been checked against the type.</summary>
        public abstract T Read(ref Reader r, WireType type);

        public abstract void Write(ByteBuffer w, WireType type, in T value);
    }

    /// <summary>The value of a struct with no fields.</summary>
    public readonly struct Empty { }

    /// <summary>The codecs from which the generated ones are made.</summary>
    public static class Codecs
    {
        public static readonly Codec<bool> Bool = new Scalar<bool>(
            (ref Reader r, WireType t) => WireType.ReadBool(ref r), (w, t, v) => w.Byte(v ? 1 : 0));
        public static readonly Codec<sbyte> Int8 = new Scalar<sbyte>(
            (ref Reader r, WireType t) => (sbyte)t.ReadInteger(ref r), (w, t, v) => t.WriteInteger(w, v));
        public static readonly Codec<short> Int16 = new Scalar<short>(
            (ref Reader r, WireType t) => (short)t.ReadInteger(ref r), (w, t, v) => t.WriteInteger(w, v));
        public static readonly Codec<int> Int32 = new Scalar<int>(
            (ref Reader r, WireType t) => (int)t.ReadInteger(ref r), (w, t, v) => t.WriteInteger(w, v));
        public static readonly Codec<long> Int64 = new Scalar<long>(
            (ref Reader r, WireType t) => t.ReadInteger(ref r), (w, t, v) => t.WriteInteger(w, v));
        public static readonly Codec<byte> UInt8 = new Scalar<byte>(
            (ref Reader r, WireType t) => (byte)t.ReadInteger(ref r), (w, t, v) => t.WriteInteger(w, v));
        public static readonly Codec<ushort> UInt16 = new Scalar<ushort>(
            (ref Reader r, WireType t) => (ushort)t.ReadInteger(ref r), (w, t, v) => t.WriteInteger(w, v));
        public static readonly Codec<uint> UInt32 = new Scalar<uint>(
            (ref Reader r, WireType t) => (uint)t.ReadInteger(ref r), (w, t, v) => t.WriteInteger(w, v));
        public static readonly Codec<ulong> UInt64 = new Scalar<ulong>(
            (ref Reader r, WireType t) => (ulong)t.ReadInteger(ref r), (w, t, v) => t.WriteInteger(w, (long)v));
        public static readonly Codec<float> Float32 = new Scalar<float>(
            (ref Reader r, WireType t) => (float)t.ReadFloat(ref r), (w, t, v) => t.WriteFloat(w, v));
        public static readonly Codec<double> Float64 = new Scalar<double>(
            (ref Reader r, WireType t) => t.ReadFloat(ref r), (w, t, v) => t.WriteFloat(w, v));
        public static readonly Codec<Vec3> Vec3 = new Scalar<Vec3>(
            (ref Reader r, WireType t) => t.ReadVec3(ref r), (w, t, v) => t.WriteVec3(w, v));
        public static readonly Codec<Quat> Quat = new Scalar<Quat>(
            (ref Reader r, WireType t) => t.ReadQuat(ref r), (w, t, v) => t.WriteQuat(w, v));
        public static readonly Codec<Owner> Owner = new Scalar<Owner>(
            (ref Reader r, WireType t) => new Owner(r.Varint()), (w, t, v) => w.Varint(v.Wire));
        public static readonly Codec<Empty> Empty = new Scalar<Empty>((ref Reader r, WireType t) => default, (w, t, v) => { });

        public static readonly Codec<string> String = new Scalar<string>(
            (ref Reader r, WireType t) => Encoding.UTF8.GetString(r.Sized().Rest), (w, t, v) => t.WriteString(w, v ?? ""));

        public static readonly Codec<byte[]> Bytes = new Scalar<byte[]>((ref Reader r, WireType t) => r.Sized().Rest.ToArray(), (w, t, v) =>
        {
            t.WriteCount(w, v?.Length ?? 0);
            w.Bytes(v);
        });

        internal static readonly Codec<NetTransform> Transform = new Scalar<NetTransform>(
            (ref Reader r, WireType t) => new NetTransform(
                new Vec3((float)t[0].ReadFloat(ref r), (float)t[1].ReadFloat(ref r), (float)t[2].ReadFloat(ref r)), t[3].ReadQuat(ref r)),
            (w, t, v) =>
            {
                t[0].WriteFloat(w, v.Position.X);
                t[1].WriteFloat(w, v.Position.Y);
                t[2].WriteFloat(w, v.Position.Z);
                t[3].WriteQuat(w, v.Rotation);
            });

        internal static readonly Codec<Attachment> Attachment = new Scalar<Attachment>(
            (ref Reader r, WireType t) => new Attachment { Parent = r.UInt32(), Local = new NetTransform(t[1].ReadVec3(ref r), t[2].ReadQuat(ref r)) },
            (w, t, v) =>
            {
                w.Varint(v.Parent);
                t[1].WriteVec3(w, v.Local.Position);
                t[2].WriteQuat(w, v.Local.Rotation);
            });

        private delegate T ReadValue<T>(ref Reader r, WireType type);

        /// <summary>The codec of an array or a slice. Null is an empty slice, or an array of zero values.</summary>
        public static Codec<T[]> List<T>(Codec<T> element) => new ListCodec<T>(element);

        public static Codec<Dictionary<TKey, TValue>> Map<TKey, TValue>(Codec<TKey> key, Codec<TValue> value) where TKey : notnull =>
            new MapCodec<TKey, TValue>(key, value);

        private sealed class Scalar<T> : Codec<T>
        {
            private readonly ReadValue<T> read;
            private readonly Action<ByteBuffer, WireType, T> write;

            public Scalar(ReadValue<T> read, Action<ByteBuffer, WireType, T> write) => (this.read, this.write) = (read, write);

            public override T Read(ref Reader r, WireType type) => read(ref r, type);

            public override void Write(ByteBuffer w, WireType type, in T value) => write(w, type, value);
        }
    }
}
