using System;
using System.Globalization;

namespace Bt
{
    /// <summary>The game's own id for a thing in its world.</summary>
    public readonly struct Entity : IEquatable<Entity>
    {
        /// <summary>Creates an entity from any id that the game chooses. The default, 0, is an id like any other.</summary>
        public Entity(ulong id)
        {
            Id = id;
        }

        /// <summary>Stands for no entity, as in a message that is about no agent. All its bits are set.</summary>
        public static Entity None => new Entity(ulong.MaxValue);

        /// <summary>The game's id.</summary>
        public ulong Id { get; }

        /// <summary>Compares the ids.</summary>
        public static bool operator ==(Entity left, Entity right) => left.Id == right.Id;

        /// <summary>Compares the ids.</summary>
        public static bool operator !=(Entity left, Entity right) => left.Id != right.Id;

        /// <inheritdoc/>
        public bool Equals(Entity other) => this == other;

        /// <inheritdoc/>
        public override bool Equals(object obj) => obj is Entity && this == (Entity)obj;

        /// <inheritdoc/>
        public override int GetHashCode() => Id.GetHashCode();

        /// <summary>Returns the id in decimal.</summary>
        public override string ToString() => Id.ToString(CultureInfo.InvariantCulture);
    }
}
