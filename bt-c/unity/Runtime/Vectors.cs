using System;

namespace Bt
{
    /// <summary>A vector of x and y.</summary>
    public struct Vec2
    {
        /// <summary>The x coordinate.</summary>
        public double X;
        /// <summary>The y coordinate.</summary>
        public double Y;

        /// <summary>Creates a vector.</summary>
        public Vec2(double x, double y)
        {
            X = x;
            Y = y;
        }

        /// <summary>Returns the coordinates in parentheses.</summary>
        public override string ToString() => FormattableString.Invariant($"({X}, {Y})");
    }

    /// <summary>A vector of x, y and z.</summary>
    public struct Vec3
    {
        /// <summary>The x coordinate.</summary>
        public double X;
        /// <summary>The y coordinate.</summary>
        public double Y;
        /// <summary>The z coordinate.</summary>
        public double Z;

        /// <summary>Creates a vector.</summary>
        public Vec3(double x, double y, double z)
        {
            X = x;
            Y = y;
            Z = z;
        }

        /// <summary>Returns the coordinates in parentheses.</summary>
        public override string ToString() => FormattableString.Invariant($"({X}, {Y}, {Z})");
    }
}
