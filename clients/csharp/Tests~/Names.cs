using System;
using System.Text;

namespace Tickwire.Tests
{
    internal static class Names
    {
        /// <summary>Prints the names that the client of a game with awkward ones has declared, in hexadecimal.</summary>
        public static void List()
        {
            foreach (Declaration declaration in new ClassGame.ClassClient().Declarations) Console.WriteLine(Hashes.Hex(Encoding.UTF8.GetBytes(declaration.Name)));
        }
    }
}
