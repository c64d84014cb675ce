package components

// Transform is where an entity is and how it is turned. It replicates at the precision that the
// entity's kind declares.
type Transform struct {
	Position Vec3
	Rotation Quat
}

// At returns an unrotated Transform.
func At(position Vec3) Transform {
	return Transform{Position: position, Rotation: Quat{W: 1}}
}

// Forward returns the unit vector along which the entity faces.
func (t Transform) Forward() Vec3 { return t.Rotation.Rotate(Vec3{Z: 1}) }

// ToWorld turns a pose that is relative to t into one in t's own space.
func (t Transform) ToWorld(local Transform) Transform {
	return Transform{Position: t.Position.Add(t.Rotation.Unit().Rotate(local.Position)), Rotation: t.Rotation.Mul(local.Rotation)}
}

// ToLocal undoes [Transform.ToWorld].
func (t Transform) ToLocal(world Transform) Transform {
	back := t.Rotation.Unit().Inverse()
	return Transform{Position: back.Rotate(world.Position.Sub(t.Position)), Rotation: back.Mul(world.Rotation)}
}
