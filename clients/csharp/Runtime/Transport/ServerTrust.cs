using System;
using System.Collections.Generic;
using System.Linq;
using System.Net.Security;
using System.Security.Cryptography.X509Certificates;

namespace Tickwire
{
    /// <summary>Verifies a server's certificate, by a pinned fingerprint or else by the system's authorities.</summary>
    internal sealed class ServerTrust
    {
        private readonly string pin;

        public ServerTrust(string? fingerprint)
        {
            pin = (fingerprint ?? "").Replace(":", "").ToLowerInvariant();
            if (!string.IsNullOrEmpty(fingerprint) && (pin.Length != 64 || !pin.All(Uri.IsHexDigit)))
            {
                throw new ArgumentException("a fingerprint is 64 hexadecimal digits, with or without colons", nameof(fingerprint));
            }
        }

        /// <summary>Why the last certificate was refused.</summary>
        public string? Refusal { get; private set; }

        public bool Verify(object sender, X509Certificate? leaf, X509Chain? chain, SslPolicyErrors errors)
        {
            if (leaf == null)
            {
                Refusal = "the server has no certificate";
            }
            else if (pin == "")
            {
                Refusal = errors == SslPolicyErrors.None ? null : $"the certificate is not trusted ({errors}); pin a self-signed one by its fingerprint";
            }
            else
            {
                // An earlier certificate for the same key counts, so that a pin outlasts a renewal.
                IEnumerable<X509Certificate> sent = chain == null ? Enumerable.Empty<X509Certificate>()
                    : chain.ChainPolicy.ExtraStore.Cast<X509Certificate>().Concat(chain.ChainElements.Cast<X509ChainElement>().Select(e => e.Certificate));
                bool pinned = Fingerprint(leaf) == pin || sent.Any(c => Fingerprint(c) == pin && SameKey(c, leaf));
                Refusal = pinned ? null : $"the certificate's fingerprint is {Fingerprint(leaf)}, not {pin}";
            }
            return Refusal == null;
        }

        /// <summary>The curve counts too: on a curve of one's own choosing, anyone can hold the private key of any point.</summary>
        private static bool SameKey(X509Certificate a, X509Certificate b) =>
            a.GetKeyAlgorithm() == b.GetKeyAlgorithm()
            && a.GetKeyAlgorithmParameters().AsSpan().SequenceEqual(b.GetKeyAlgorithmParameters())
            && a.GetPublicKey().SequenceEqual(b.GetPublicKey());

        private static string Fingerprint(X509Certificate certificate) => Hashes.Sha256(certificate.GetRawCertData(), 32);
    }
}
