package gltf

import (
	"fmt"
	"slices"
)

const noParent = -1

// label names node i in a message.
func (d *document) label(i integer) string {
	if name := d.Nodes[i].Name; name != "" {
		return "node " + Quote(name)
	}
	return fmt.Sprintf("node %d", i)
}

// parents returns each node's parent, having checked that the nodes form trees, as glTF demands.
// A walk then meets each node once, so a small file cannot multiply its nodes.
func (d *document) parents() ([]integer, error) {
	parents := slices.Repeat([]integer{noParent}, len(d.Nodes))
	shared := integer(noParent)
	for i := range d.Nodes {
		for _, child := range d.Nodes[i].Children {
			if _, err := entry(d.Nodes, child, "node"); err != nil {
				return nil, fmt.Errorf("%s: %w", d.label(integer(i)), err)
			}
			if parents[child] != noParent {
				shared = child
			}
			parents[child] = integer(i)
		}
	}
	if err := d.checkCycles(); err != nil {
		return nil, err
	}
	if shared != noParent {
		return nil, fmt.Errorf("%s is a child more than once, which glTF forbids", d.label(shared))
	}
	return parents, nil
}

// checkCycles searches depth first. It keeps its own stack, as a tree may be as deep as it has nodes.
func (d *document) checkCycles() error {
	onPath := make([]bool, len(d.Nodes))
	nextChild := make([]int, len(d.Nodes))
	var path []integer
	for start := range d.Nodes {
		path = append(path, integer(start))
		for len(path) > 0 {
			i := path[len(path)-1]
			children := d.Nodes[i].Children
			onPath[i] = nextChild[i] < len(children)
			if !onPath[i] {
				path = path[:len(path)-1]
				continue
			}
			child := children[nextChild[i]]
			nextChild[i]++
			if onPath[child] {
				return fmt.Errorf("the nodes form a cycle: %s lies below itself", d.label(child))
			}
			path = append(path, child)
		}
	}
	return nil
}

// roots returns the top nodes of the default scene, or else of the first. With no scenes, it returns all top nodes.
func (d *document) roots() ([]integer, error) {
	parents, err := d.parents()
	if err != nil {
		return nil, err
	}
	if len(d.Scenes) == 0 {
		var roots []integer
		for i, parent := range parents {
			if parent == noParent {
				roots = append(roots, integer(i))
			}
		}
		return roots, nil
	}
	scene, err := entry(d.Scenes, d.Scene, "scene")
	if err != nil {
		return nil, err
	}
	listed := make([]bool, len(d.Nodes))
	for _, root := range scene.Nodes {
		if _, err := entry(d.Nodes, root, "node"); err != nil {
			return nil, fmt.Errorf("scene %d: %w", d.Scene, err)
		}
		if listed[root] || parents[root] != noParent {
			return nil, fmt.Errorf("scene %d lists %s twice, or lists it although it is a child", d.Scene, d.label(root))
		}
		listed[root] = true
	}
	return scene.Nodes, nil
}

// joints reports for each node whether it is part of a skeleton.
func (d *document) joints() ([]bool, error) {
	joints := make([]bool, len(d.Nodes))
	for i, skin := range d.Skins {
		for _, joint := range skin.Joints {
			if _, err := entry(d.Nodes, joint, "node"); err != nil {
				return nil, fmt.Errorf("skin %d: %w", i, err)
			}
			joints[joint] = true
		}
	}
	return joints, nil
}
