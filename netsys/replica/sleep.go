package replica

import "github.com/tickwire/tickwire/ecs"

// Sleep stops the server looking for changes in an entity, after it has sent this tick's. Clients
// keep the entity and notice nothing. What the game writes to it later is sent at [Wake], or sooner
// if the engine has its own reason to look, such as a call on the entity. It is for the server.
func Sleep(w *ecs.World, e ecs.Entity) error { return setAsleep(w, "Sleep", e, true) }

// Wake undoes [Sleep], and sends what was written in the meantime. It is for the server.
func Wake(w *ecs.World, e ecs.Entity) error { return setAsleep(w, "Wake", e, false) }

func setAsleep(w *ecs.World, what string, e ecs.Entity, asleep bool) error {
	sv, entity, err := onServer(w, what, e)
	if err == nil {
		sv.SetAsleep(entity, asleep)
	}
	return err
}

// Asleep reports whether an entity is between [Sleep] and [Wake]. It is for the server.
func Asleep(w *ecs.World, e ecs.Entity) bool {
	sv, entity, err := onServer(w, "Asleep", e)
	return err == nil && sv.Asleep(entity)
}
