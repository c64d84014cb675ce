using System;
using System.Collections.Generic;
using System.Linq;

namespace Tickwire
{
    /// <summary>A game's declarations. A position in one of the lists is the number that the wire uses.</summary>
    internal sealed class Manifest
    {
        public const string AttachmentName = "tickwire.Attachment";

        public readonly string Game, Version;
        public readonly WireType? Settings;
        public readonly KindInfo[] Kinds;
        public readonly ComponentInfo[] Components;
        public readonly InputInfo[] Inputs;
        public readonly MethodInfo[] Methods;
        /// <summary>The numbers of the engine's own components, or -1.</summary>
        public readonly int Attachment, SpawnKey, Teleports;

        public Manifest(Json json)
        {
            json.Integer("format", 1, 1);
            (Game, Version) = (json["game"].Text, json["version"].Text);
            if (json["settings"].Exists) Settings = new WireType(json["settings"]);
            Components = json["components"].Items.Select((c, i) => new ComponentInfo(c, i)).ToArray();
            if (Components.Length == 0) throw new WireException("the manifest has no components");
            ILookup<string, int> numbers = Components.ToLookup(c => c.Name, c => c.Index);
            Kinds = json["kinds"].Items.Select(k => new KindInfo(k, numbers)).ToArray();
            Inputs = json["inputs"].Items.Select((input, i) => new InputInfo(input, i)).ToArray();
            Methods = json["methods"].Items.Select((m, i) => new MethodInfo(m, i)).ToArray();
            Attachment = Builtin(AttachmentName, TypeKind.NetId, TypeKind.Vec3, TypeKind.Quat);
            SpawnKey = Builtin("tickwire.SpawnKey", TypeKind.NetId, TypeKind.Tick, TypeKind.Uint32);
            Teleports = Builtin("tickwire.Teleports", TypeKind.Uint8);
        }

        /// <summary>Finds the method that stands for one of another build's: by name, or else by a former name.</summary>
        public MethodInfo? Partner(MethodInfo method, Manifest from) =>
            Array.Find(Methods, m => m.Name == method.Name)
            ?? Array.Find(Methods, m => m.Names.Any(method.Names.Contains) && !from.Methods.Any(other => other.Name == m.Name));

        /// <summary>Lists what keeps a client with this manifest from playing on a server.</summary>
        public List<string> Conflicts(Manifest server)
        {
            var conflicts = new List<string>();
            void Compare(string what, string? theirs, string? ours)
            {
                if (theirs != ours) conflicts.Add($"{what} is {theirs ?? "missing"} on the server but {ours ?? "missing"} on the client");
            }
            Dictionary<string, string> onServer = server.Layouts(), onClient = Layouts();
            foreach (string what in onServer.Keys.Union(onClient.Keys).OrderBy(k => k, StringComparer.Ordinal))
            {
                Compare(what, onServer.GetValueOrDefault(what), onClient.GetValueOrDefault(what));
            }
            foreach (MethodInfo method in Methods)
            {
                if (server.Partner(method, this) is MethodInfo partner) Compare("method " + partner.Name, partner.Layout, method.Layout);
            }
            return conflicts;
        }

        private Dictionary<string, string> Layouts()
        {
            var layouts = new Dictionary<string, string>();
            if (Settings != null) layouts["the type of the settings"] = Settings.ToString();
            foreach (KindInfo kind in Kinds) layouts["kind " + kind.Name] = kind.Layout;
            foreach (KindInfo kind in Kinds.Where(k => k.Level != "")) layouts["level " + kind.Name] = kind.Level;
            foreach (ComponentInfo component in Components.Skip(1)) layouts["component " + component.Name] = component.Layout;
            foreach (InputInfo input in Inputs) layouts["input " + input.Name] = input.Layout;
            return layouts;
        }

        private int Builtin(string name, params TypeKind[] fields)
        {
            int index = Array.FindIndex(Components, c => c.Name == name);
            bool fits = index < 0 || (index > 0 && Components[index].Type!.Fields.Select(f => f.Kind).SequenceEqual(fields));
            return fits ? index : throw new WireException($"the manifest's {name} has the wrong fields");
        }
    }

    internal sealed class KindInfo
    {
        public readonly string Name, Layout;
        /// <summary>The hash of the level that the kind's entities are, or empty.</summary>
        public readonly string Level;
        public readonly WireType Transform, ExactTransform;
        public readonly bool OwnerMoves, Shared, Interpolated, Attachable, PredictedSpawn, OnViewTime;
        /// <summary>The numbers of the predicted components, ascending.</summary>
        public readonly int[] Predicted;
        /// <summary>The ticks between two updates, and how much further in the past that puts the kind.</summary>
        public int Interval = 1, ViewDelay;
        public Kind? Handle;

        public KindInfo(Json json, ILookup<string, int> components)
        {
            (Name, Level) = (json["name"].Text, json["level"].Text);
            (Transform, ExactTransform) = (new WireType(json["transform"]), new WireType(json["transform"], exact: true));
            TypeKind[] fields = { TypeKind.Float32, TypeKind.Float32, TypeKind.Float32, TypeKind.Quat };
            if (!Transform.Fields.Select(f => f.Kind).SequenceEqual(fields) || !Transform.Fields.All(f => f.Rounds))
            {
                throw new WireException($"the Transform of {Json.Quote(Name)} has the wrong fields");
            }
            string mover = json["mover"].Text;
            (OwnerMoves, Shared) = (mover == "owner", mover == "holder");
            (Interpolated, Attachable) = (json["interpolated"].IsTrue, json["attachable"].IsTrue);
            (PredictedSpawn, OnViewTime) = (json["predicted_spawn"].IsTrue, json["on_view_time"].IsTrue);
            string[] predicted = json["predicted"].Items.Select(name => name.Text).ToArray();
            Predicted = predicted.SelectMany(name => components[name].Take(1)).Distinct().OrderBy(index => index).ToArray();
            Layout = Transform + (mover != "" ? $" (moved by its {mover})" : "") + (Attachable ? " (attachable)" : "")
                + (predicted.Length > 0 ? $" (predicting {string.Join(", ", predicted)})" : "");
        }
    }

    internal sealed class ComponentInfo
    {
        public readonly int Index;
        public readonly string Name, Layout;
        /// <summary>Null for the Transform, whose type each kind gives.</summary>
        public readonly WireType? Type, Exact;
        public readonly bool SpawnOnly, OwnerWrites;
        public ComponentDeclaration? Handle;

        public ComponentInfo(Json json, int index)
        {
            (Index, Name) = (index, json["name"].Text);
            if (index > 0)
            {
                (Type, Exact) = (new WireType(json["type"]), new WireType(json["type"], exact: true));
                (SpawnOnly, OwnerWrites) = (json["spawn_only"].IsTrue, json["owner_writes"].IsTrue);
            }
            string audience = json["audience"].Text;
            Layout = Type + (audience != "everyone" ? $" (for {audience})" : "") + (SpawnOnly ? " (at spawn only)" : "")
                + (OwnerWrites ? " (written by its owner)" : "");
        }
    }

    internal sealed class InputInfo
    {
        /// <summary>The protocol's limit on an input, with its counts of presses.</summary>
        public const int MaxBytes = 64;

        public readonly int Index;
        public readonly string Name, Layout;
        public readonly WireType Type;
        /// <summary>For each press, the fields that lead to its bool.</summary>
        public readonly int[][] Presses;
        public InputDeclaration? Handle;

        public InputInfo(Json json, int index)
        {
            (Index, Name, Type) = (index, json["name"].Text, new WireType(json["type"]));
            string[] paths = json["presses"].Items.Select(path => path.Text).ToArray();
            Presses = paths.Select(path => (path.StartsWith(Name, StringComparison.Ordinal) ? Find(Type, path.Substring(Name.Length)) : null)
                ?? throw new WireException($"the input {Json.Quote(Name)} has no press {Json.Quote(path)}")).ToArray();
            Layout = Type + (paths.Length > 0 ? $" (with the presses {string.Join(", ", paths)})" : "");
        }

        /// <summary>Returns where a press's bool lies in the buffer that holds an encoded input.</summary>
        public int Locate(int press, Reader value)
        {
            WireType type = Type;
            foreach (int member in Presses[press])
            {
                for (int i = 0; i < member; i++) type[i].Skip(ref value);
                type = type[member];
            }
            return value.Position;
        }

        private static int[]? Find(WireType type, string path)
        {
            if (path == "") return type.Kind == TypeKind.Bool ? Array.Empty<int>() : null;
            for (int i = 0; i < type.Fields.Length; i++)
            {
                string step = "." + type.Names[i];
                if (path.StartsWith(step, StringComparison.Ordinal) && Find(type[i], path.Substring(step.Length)) is int[] rest) return rest.Prepend(i).ToArray();
            }
            return null;
        }
    }

    internal sealed class MethodInfo
    {
        public readonly int Index;
        public readonly string Name, Layout, Kind, Component;
        public readonly string[] Names;
        public readonly WireType Args;
        public readonly WireType? Reply;
        public readonly bool Reliable, AnyCaller, Buffered, OnEntity;
        public Method? Handle;

        public MethodInfo(Json json, int index)
        {
            (Index, Name, Kind, Component) = (index, json["name"].Text, json["kind"].Text, json["component"].Text);
            Names = json["aliases"].Items.Select(alias => alias.Text).Prepend(Name).ToArray();
            Args = new WireType(json["args"]);
            if (Kind == "request") Reply = new WireType(json["reply"]);
            (Reliable, AnyCaller, Buffered) = (json["reliable"].IsTrue, json["any_caller"].IsTrue, json["buffered"].IsTrue);
            OnEntity = Kind != "message" && Kind != "request";
            Layout = $"{(Reliable ? "reliable" : "unreliable")} {Kind} {Args}{(Reply != null ? $" -> {Reply}" : "")}";
        }
    }
}
