using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;

namespace Tickwire
{
    /// <summary>Seats in a room, and the way to its host.</summary>
    public sealed class Ticket
    {
        /// <summary>The role that was asked for, or null if it is unknown. A ticket's JSON does not say.</summary>
        private readonly bool? spectator;

        internal Ticket(Json json, bool? spectator)
        {
            this.spectator = spectator;
            (Room, Code, Address, Fingerprint) = (json["room"].Text, json["code"].Text, json["ws_addr"].Text, json["fingerprint"].Text);
            Tokens = json["tokens"].Items.Select(token => token.Text).ToArray();
            if (Tokens.Count == 0) throw new WireException("the ticket has no token");
        }

        public string Room { get; }

        /// <summary>The code by which friends join.</summary>
        public string Code { get; }

        /// <summary>The host's WebSocket address. It is empty if the host was started without --ws.</summary>
        public string Address { get; }

        public string Fingerprint { get; }

        /// <summary>One for each seat. Each admits one connection.</summary>
        public IReadOnlyList<string> Tokens { get; }

        /// <summary>Reads a ticket's JSON.</summary>
        public static Ticket Parse(string json) => new Ticket(Json.Parse(json), null);

        /// <summary>Returns the ticket of a player whom the game has moved to another room, or else null.</summary>
        public static Ticket? Moved(Disconnect? why)
        {
            try
            {
                return why?.Reason == "moved" ? Parse(why.Detail) : null;
            }
            catch (WireException)
            {
                return null;
            }
        }

        /// <summary>Connects a client to one of the seats, in the role that the lobby was asked for.</summary>
        public WebSocketConnection Join(NetworkClient client, int seat = 0, bool udp = true)
        {
            // Checked first, since a client that is connected needs its own token and role to resume.
            client.CheckNotConnected();
            (client.Config.Token, client.Config.Spectator) = (Tokens[seat], spectator ?? client.Config.Spectator);
            WebSocketConnection connection = Dial(udp);
            client.Connect(connection);
            return connection;
        }

        /// <summary>Opens a connection to the room's host, as for a resume.</summary>
        public WebSocketConnection Dial(bool udp = true) => Address == ""
            ? throw new InvalidOperationException("the ticket has no WebSocket address: start the host with --ws")
            : new WebSocketConnection(Address, Address.Contains("://") ? null : Fingerprint, udp);
    }

    /// <summary>What to ask of the lobby. An empty one is a quick match. docs/rooms.md explains each member.</summary>
    public sealed class RoomRequest
    {
        public string Code { get; set; } = "";

        public string Room { get; set; } = "";

        public bool Spectator { get; set; }

        public bool Private { get; set; }

        public int Party { get; set; }

        public int Seats { get; set; }

        public List<string> Logins { get; } = new List<string>();

        public Dictionary<string, string> Properties { get; } = new Dictionary<string, string>();

        /// <summary>A JSON object of the game's settings, such as {"Teams": 2}.</summary>
        public string Settings { get; set; } = "";

        internal string ToJson()
        {
            static string? Number(int n) => n == 0 ? null : n.ToString(CultureInfo.InvariantCulture);
            return Json.Object(
                ("code", Json.Optional(Code)), ("room", Json.Optional(Room)), ("spectator", Spectator ? "true" : null), ("private", Private ? "true" : null),
                ("party", Number(Party)), ("seats", Number(Seats)), ("settings", Settings == "" ? null : SettingsJson()),
                ("logins", Logins.Count == 0 ? null : "[" + string.Join(",", Logins.Select(Json.Quote)) + "]"),
                ("properties", Properties.Count == 0 ? null : Json.Object(Properties.Select(p => (p.Key, (string?)Json.Quote(p.Value))).ToArray())));
        }

        private string SettingsJson()
        {
            try
            {
                return Json.Parse(Settings).Source;
            }
            catch (WireException e)
            {
                throw new ArgumentException($"the request's Settings are refused: {e.Message}", e);
            }
        }
    }

    /// <summary>A public room, as the lobby lists it.</summary>
    public sealed class RoomInfo
    {
        internal RoomInfo(Json json)
        {
            (Id, State, Open, Settings) = (json["id"].Text, json["state"].Text, json["open"].IsTrue, json["settings"].Source);
            (Players, Seats) = ((int)json["players"].Number, (int)json["seats"].Number);
            Properties = json["properties"].Members.ToDictionary(p => p.Key, p => p.Value.Text);
        }

        public string Id { get; }

        public int Players { get; }

        public int Seats { get; }

        /// <summary>"waiting", "playing" or "ending".</summary>
        public string State { get; }

        public bool Open { get; }

        /// <summary>Players wrote these, so show them as text.</summary>
        public IReadOnlyDictionary<string, string> Properties { get; }

        /// <summary>The settings that the room was opened with, as JSON, or empty.</summary>
        public string Settings { get; }
    }
}
