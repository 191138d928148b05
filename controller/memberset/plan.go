package memberset

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// plan makes the changes of phase that the controller decides on, rather than sees.
func (d *derivation) plan() {
	for _, m := range d.steady() {
		d.planMember(m)
	}
	d.scaleDown()
	d.rollOut()
	d.scaleUp()
}

// steady lists the members whose phase this pass has not changed yet. Only they may move, so that every phase is stored.
func (d *derivation) steady() []*Member {
	var members []*Member
	for i := range d.status.Members {
		m := &d.status.Members[i]
		if slices.ContainsFunc(d.set.Status.Members, func(old Member) bool { return old.ID == m.ID && old.Phase == m.Phase }) {
			members = append(members, m)
		}
	}
	return members
}

func (d *derivation) image() string { return cmp.Or(d.set.Spec.Image, d.cfg.DefaultImage) }

// planMember fails, rotates or retries one member.
func (d *derivation) planMember(m *Member) {
	request := d.set.Annotations[RotateAnnotationPrefix+m.ID]
	requested := request != "" && request != m.Rotation
	switch {
	case m.Phase == Created && (d.failsTooOften(m) || m.PodUID == ""):
		m.Phase = Failed
		d.notify(corev1.EventTypeWarning, "MemberFailed", "Member %s terminated %d times within %s",
			m.ID, d.cfg.FailureLimit, d.cfg.FailureWindow.Duration)
	case m.Phase == Created && requested:
		m.Phase, m.Rotation = Rotating, request
	case m.Phase == Failed && requested && m.PodUID == "":
		m.Phase, m.Rotation, m.Image, m.RecentTerminations = None, request, d.image(), []Termination{}
	}
}

// size counts the members of a group that are to stay.
func (d *derivation) size(group string) int {
	n := 0
	for _, m := range d.status.Members {
		if m.Group == group && m.Phase != ShuttingDown {
			n++
		}
	}
	return n
}

// scaleDown lets go of the members that are worth least: the failed, then the unready, then the newest.
func (d *derivation) scaleDown() {
	worth := func(m *Member) int {
		switch {
		case m.Phase == Failed:
			return 0
		case !m.Conditions.IsTrue(Ready):
			return 1
		default:
			return 2
		}
	}
	members := d.steady()
	slices.Reverse(members)
	slices.SortStableFunc(members, func(a, b *Member) int { return cmp.Compare(worth(a), worth(b)) })
	for _, m := range members {
		if m.Phase != ShuttingDown && d.size(m.Group) > d.set.Spec.group(m.Group).Count {
			m.Phase = ShuttingDown
		}
	}
}

// scaleUp adds the members that are missing, and those that replace a failed stateless one.
func (d *derivation) scaleUp() {
	var added []Member
	for _, group := range d.set.Spec.Groups {
		for range group.Count - d.size(group.Name) {
			added = append(added, d.newMember(group.Name, ""))
		}
	}
	for _, m := range d.steady() {
		if m.Phase == Failed && !d.set.Spec.group(m.Group).Stateful && d.mayReplace(m) {
			m.Phase = ShuttingDown
			added = append(added, d.newMember(m.Group, m.ID))
		}
	}
	d.status.Members = append(d.status.Members, added...)
}

// mayReplace slows down when replacing has not helped.
func (d *derivation) mayReplace(m *Member) bool {
	return m.Replaces == "" || d.alarm.Due(m.AddedAt.Add(d.cfg.ReplaceDelay.Duration), d.now)
}

func (d *derivation) newMember(group, replaces string) Member {
	d.status.MembersAdded++
	id := fmt.Sprintf("%s-%d", group, d.status.MembersAdded)
	return Member{
		ID: id, Group: group, Phase: None, PodName: PodName(d.set.Name, id), Image: d.image(),
		AddedAt: stamp(d.now), Replaces: replaces, Conditions: Conditions{}, RecentTerminations: []Termination{},
	}
}

// rollOut gives one outdated member a new pod, once those before it are back. An unready one goes first, since it costs nothing.
func (d *derivation) rollOut() {
	if slices.ContainsFunc(d.status.Members, d.holdsRollOut) {
		return
	}
	var next *Member
	for _, m := range d.steady() {
		if m.Phase == Created && d.outdated(m) && (next == nil || (next.Conditions.IsTrue(Ready) && !m.Conditions.IsTrue(Ready))) {
			next = m
		}
	}
	switch {
	case next == nil:
	case next.Image != d.image():
		next.Phase, next.Image = Upgrading, d.image()
	default:
		next.Phase = Rotating
	}
}

func (d *derivation) holdsRollOut(m Member) bool {
	switch m.Phase {
	case Rotating, Upgrading:
		return true
	case ShuttingDown:
		return false
	case Failed:
		// Failing on an image that it has never been ready with suggests that the image is at fault.
		return m.Initialized && m.Image == d.image() && m.ReadyImage != m.Image
	default:
		return !m.Conditions.IsTrue(Ready) && !d.outdated(&m)
	}
}

// outdated reports whether only a new pod can make the member what the spec asks for.
func (d *derivation) outdated(m *Member) bool {
	seen := d.seen[m.ID]
	if m.Image != d.image() {
		return true
	}
	if seen.pod == nil || seen.pod.UID != m.PodUID || seen.pod.DeletionTimestamp != nil || m.Conditions.IsTrue(Terminated) {
		return false
	}
	died, dead := d.read(m, seen).deadSidecar()
	return !d.set.Spec.group(m.Group).fits(seen.pod) || (dead && !d.now.Before(died.Add(d.cfg.SidecarTimeout.Duration)))
}
