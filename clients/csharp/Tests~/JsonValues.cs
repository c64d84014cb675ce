using System;
using System.Collections.Generic;
using System.Linq;

namespace Tickwire.Tests
{
    /// <summary>Puts the library's codecs together for a type, as the generator does, with boxed values from JSON.</summary>
    internal static class JsonValues
    {
        public static Codec<object> Codec(WireType type) => type.Kind switch
        {
            TypeKind.Bool => Box(Codecs.Bool),
            TypeKind.Float32 => Box(Codecs.Float32),
            TypeKind.Float64 => Box(Codecs.Float64),
            TypeKind.Vec3 => Box(Codecs.Vec3),
            TypeKind.Quat => Box(Codecs.Quat),
            TypeKind.Owner => Box(Codecs.Owner),
            TypeKind.String => Box(Codecs.String),
            TypeKind.Bytes => Box(Codecs.Bytes),
            TypeKind.Array or TypeKind.Slice => Box(Codecs.List(Codec(type[0]))),
            TypeKind.Map when type[0][0].IsInteger => Box(Codecs.Map(Codecs.Int64, Codec(type[0][1]))),
            TypeKind.Map => Box(Codecs.Map(Codecs.String, Codec(type[0][1]))),
            TypeKind.Struct => new Fields(),
            _ => type.Signed ? Box(Codecs.Int64) : Box(Codecs.UInt64),
        };

        public static object From(WireType type, Json json)
        {
            float[] Axes(params string[] names) => Members(json, names).Select(axis => (float)Number(axis)).ToArray();
            switch (type.Kind)
            {
                case TypeKind.Bool: return bool.Parse(json.Source);
                case TypeKind.Float32: return (float)Number(json);
                case TypeKind.Float64: return Number(json);
                case TypeKind.Vec3 when Axes("X", "Y", "Z") is var v: return new Vec3(v[0], v[1], v[2]);
                case TypeKind.Quat when Axes("X", "Y", "Z", "W") is var q: return new Quat(q[0], q[1], q[2], q[3]);
                case TypeKind.Owner: return json.Text == "nobody" ? Owner.Nobody : json.Text == "server" ? Owner.Server : Owner.Client(uint.Parse(json.Text));
                case TypeKind.String: return json.Source[0] == '"' ? json.Text : throw new FormatException();
                case TypeKind.Bytes: return Convert.FromBase64String(json.Text);
                case TypeKind.Array or TypeKind.Slice: return json.Items.Select(item => From(type[0], item)).ToArray();
                case TypeKind.Map when type[0][0].IsInteger: return json.Members.ToDictionary(m => long.Parse(m.Key), m => From(type[0][1], m.Value));
                case TypeKind.Map: return json.Members.ToDictionary(m => m.Key, m => From(type[0][1], m.Value));
                case TypeKind.Struct: return Members(json, type.Names).Select((member, i) => From(type[i], member)).ToArray();
                default: return type.Signed ? long.Parse(json.Text) : (object)ulong.Parse(json.Text);
            }
        }

        public static string Show(object? value) => value switch
        {
            string text => Json.Quote(text),
            float f => (f + 0f).ToString("G9"),
            double d => (d + 0.0).ToString("G17"),
            Vec3 v => Show(new[] { v.X, v.Y, v.Z }),
            Quat q => Show(new[] { q.X, q.Y, q.Z, q.W }),
            System.Collections.IDictionary map => Show(map.Keys.Cast<object>().Select(k => Show(k) + Show(map[k])).OrderBy(s => s, StringComparer.Ordinal)),
            System.Collections.IEnumerable list => "[" + string.Join(",", list.Cast<object>().Select(Show)) + "]",
            _ => $"{value}",
        };

        private static double Number(Json json) => double.Parse(json.Text);

        private static IEnumerable<Json> Members(Json json, string[] names) =>
            json.Items.Count + json.Members.Count != names.Length ? throw new FormatException() : json.Items.Count > 0 ? json.Items : names.Select(name => json[name]);

        private static Codec<object> Box<T>(Codec<T> codec) where T : notnull => new Boxed<T>(codec);

        private sealed class Boxed<T> : Codec<object> where T : notnull
        {
            private readonly Codec<T> codec;

            public Boxed(Codec<T> codec) => this.codec = codec;

            public override object Read(ref Reader r, WireType type) => codec.Read(ref r, type);

            public override void Write(ByteBuffer w, WireType type, in object value) => codec.Write(w, type, (T)value);
        }

        private sealed class Fields : Codec<object>
        {
            public override object Read(ref Reader r, WireType type)
            {
                var fields = new object[type.Fields.Length];
                for (int i = 0; i < fields.Length; i++) fields[i] = Codec(type[i]).Read(ref r, type[i]);
                return fields;
            }

            public override void Write(ByteBuffer w, WireType type, in object value)
            {
                for (int i = 0; i < type.Fields.Length; i++) Codec(type[i]).Write(w, type[i], ((object[])value)[i]);
            }
        }
    }
}
