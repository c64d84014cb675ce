using System;
using System.Collections.Generic;

namespace Tickwire
{
    internal sealed class ListCodec<T> : Codec<T[]>
    {
        private readonly Codec<T> element;

        public ListCodec(Codec<T> element) => this.element = element;

        public override T[] Read(ref Reader r, WireType type)
        {
            int count = type.ReadCount(ref r);
            T[] list = count == 0 ? Array.Empty<T>() : new T[count];
            for (int i = 0; i < count; i++) list[i] = element.Read(ref r, type[i]);
            return list;
        }

        public override void Write(ByteBuffer w, WireType type, in T[] value)
        {
            T[] list = value ?? Array.Empty<T>();
            type.WriteCount(w, list.Length);
            if (!type.IsCounted && value != null && list.Length != type.Length) throw new WireException($"an array has {list.Length} elements, not {type.Length}");
            for (int i = 0; i < (type.IsCounted ? list.Length : type.Length); i++) element.Write(w, type[i], i < list.Length ? list[i] : default!);
        }
    }

    internal sealed class MapCodec<TKey, TValue> : Codec<Dictionary<TKey, TValue>> where TKey : notnull
    {
        private readonly Codec<TKey> key;
        private readonly Codec<TValue> element;
        private readonly Comparison<TKey> order = (Comparison<string>)CompareAsUtf8 as Comparison<TKey> ?? Comparer<TKey>.Default.Compare;
        private readonly List<TKey> keys = new List<TKey>();

        public MapCodec(Codec<TKey> key, Codec<TValue> element) => (this.key, this.element) = (key, element);

        public override Dictionary<TKey, TValue> Read(ref Reader r, WireType type)
        {
            int count = type.ReadCount(ref r);
            var map = new Dictionary<TKey, TValue>(count);
            for (int i = 0; i < count; i++) map[key.Read(ref r, type[i][0])] = element.Read(ref r, type[i][1]);
            return map;
        }

        public override void Write(ByteBuffer w, WireType type, in Dictionary<TKey, TValue> value)
        {
            type.WriteCount(w, value?.Count ?? 0);
            if (value == null) return;
            // Clients on several threads share a codec.
            lock (keys)
            {
                keys.Clear();
                foreach (KeyValuePair<TKey, TValue> entry in value) keys.Add(entry.Key);
                keys.Sort(order);
                foreach (TKey k in keys)
                {
                    key.Write(w, type[0][0], k);
                    element.Write(w, type[0][1], value[k]);
                }
            }
        }

        // UTF-16 sorts surrogates before U+E000, and UTF-8 after U+FFFF.
        private static int CompareAsUtf8(string a, string b)
        {
            static int Rank(char c) => char.IsSurrogate(c) ? c + 0x10000 : c;
            for (int i = 0; i < a.Length && i < b.Length; i++)
            {
                if (a[i] != b[i]) return Rank(a[i]) - Rank(b[i]);
            }
            return a.Length - b.Length;
        }
    }
}
