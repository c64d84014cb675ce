using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Text;

namespace Tickwire
{
    /// <summary>A JSON value. A member that is absent reads as empty, 0 or false.</summary>
    internal sealed class Json
    {
        /// <summary>A type nests 32 deep, at three levels of JSON each. Deeper text is refused.</summary>
        private const int MaxDepth = 128;
        /// <summary>Covers the largest manifest. Text with more values is refused.</summary>
        private const int MaxValues = 1 << 20;

        private static readonly Json Absent = new Json();
        private static readonly List<Json> NoItems = new List<Json>();
        private static readonly Dictionary<string, Json> NoMembers = new Dictionary<string, Json>();

        private bool isNull;
        private List<Json>? items;
        private Dictionary<string, Json>? members;

        /// <summary>A string's content, or a number or a literal as it was written.</summary>
        public string Text { get; private set; } = "";

        /// <summary>The whole text, and where this value lies in it.</summary>
        private (string All, int Start, int End) source = ("", 0, 0);

        public string Source => source.All.Substring(source.Start, source.End - source.Start);

        public bool Exists => this != Absent;

        public bool IsTrue => Text == "true";

        public IReadOnlyList<Json> Items => items ?? NoItems;

        public IReadOnlyDictionary<string, Json> Members => members ?? NoMembers;

        public Json this[string key] => Members.TryGetValue(key, out Json? value) && !value.isNull ? value : Absent;

        public double Number => !Exists ? 0
            : double.TryParse(Text, NumberStyles.Float, CultureInfo.InvariantCulture, out double n) && double.IsFinite(n) ? n
            : throw new WireException("the JSON has something else in place of a number");

        public long Integer(string name, long least, long most)
        {
            double n = this[name].Number;
            return n >= least && n <= most && n == Math.Floor(n) ? (long)n : throw new WireException($"\"{name}\" is not from {least} to {most}");
        }

        public static Json Parse(ReadOnlySpan<byte> utf8) => Parse(Encoding.UTF8.GetString(utf8));

        public static Json Parse(string text)
        {
            var parser = new Parser(text);
            Json value = parser.Value(0);
            return parser.AtEnd() ? value : throw parser.Bad();
        }

        public static string Quote(string text)
        {
            var quoted = new StringBuilder("\"");
            foreach (char c in text)
            {
                if (c < ' ' || c == '"' || c == '\\') quoted.Append("\\u").Append(((int)c).ToString("x4", CultureInfo.InvariantCulture));
                else quoted.Append(c);
            }
            return quoted.Append('"').ToString();
        }

        /// <summary>Writes an object from members that are JSON already. Those that are null are left out.</summary>
        public static string Object(params (string Key, string? Value)[] members) =>
            "{" + string.Join(",", members.Where(m => m.Value != null).Select(m => Quote(m.Key) + ":" + m.Value)) + "}";

        public static string? Optional(string? text) => string.IsNullOrEmpty(text) ? null : Quote(text!);

        private sealed class Parser
        {
            private readonly string text;
            private int at, values;

            public Parser(string text) => this.text = text;

            public WireException Bad() => new WireException($"not JSON, at character {at}");

            public bool AtEnd()
            {
                while (at < text.Length && text[at] is ' ' or '\t' or '\r' or '\n') at++;
                return at == text.Length;
            }

            public Json Value(int depth)
            {
                if (depth > MaxDepth || ++values > MaxValues) throw new WireException("the JSON is too deep or too large");
                if (AtEnd()) throw Bad();
                int start = at;
                var value = new Json();
                if (Accept('{'))
                {
                    value.members = new Dictionary<string, Json>();
                    for (bool more = !Accept('}'); more; more = Next('}'))
                    {
                        string key = String();
                        if (!Accept(':')) throw Bad();
                        value.members[key] = Value(depth + 1);
                    }
                }
                else if (Accept('['))
                {
                    value.items = new List<Json>();
                    for (bool more = !Accept(']'); more; more = Next(']')) value.items.Add(Value(depth + 1));
                }
                else
                {
                    value.Text = text[at] == '"' ? String() : Literal();
                    value.isNull = text[start] == 'n';
                }
                value.source = (text, start, at);
                return value;
            }

            private bool Accept(char c)
            {
                if (AtEnd() || text[at] != c) return false;
                at++;
                return true;
            }

            private bool Next(char close) => Accept(',') || (Accept(close) ? false : throw Bad());

            private char Take() => at < text.Length ? text[at++] : throw Bad();

            private string Literal()
            {
                int start = at;
                while (at < text.Length && (char.IsLetterOrDigit(text[at]) || text[at] is '-' or '+' or '.')) at++;
                string word = text.Substring(start, at - start);
                bool number = word != "" && (word[0] == '-' || char.IsDigit(word[0]));
                return number || word is "true" or "false" or "null" ? word : throw Bad();
            }

            private string String()
            {
                if (!Accept('"')) throw Bad();
                var content = new StringBuilder();
                for (char c = Take(); c != '"'; c = Take()) content.Append(c == '\\' ? Escape() : c);
                return content.ToString();
            }

            private char Escape()
            {
                char c = Take();
                if (c != 'u')
                {
                    int known = "\"\\/bfnrt".IndexOf(c);
                    return known >= 0 ? "\"\\/\b\f\n\r\t"[known] : throw Bad();
                }
                string digits = new string(new[] { Take(), Take(), Take(), Take() });
                return ushort.TryParse(digits, NumberStyles.AllowHexSpecifier, CultureInfo.InvariantCulture, out ushort code) ? (char)code : throw Bad();
            }
        }
    }
}
