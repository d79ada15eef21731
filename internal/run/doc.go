// Package run executes a board: it schedules the sprints, takes their steps, and merges them one at a time into
// the integration branch. It is also the top of the group of packages that build code:
//
//   - control: the user's commands on a run, such as start, resume and answer
//   - preflight: loads and checks the fleet, the board and the project's settings before anything is paid for
//   - lifecycle: the lock, lease, caps, stop and notifications of a process
//   - sprint: one sprint's loop of work, gates and audit, and the manager's briefs and answers
//   - worker: the coding model, and below it the coordinator, which divides a sprint into tasks
//   - gate: the mechanical checks
//   - lockfile: brings lock files up to date with their manifests
//   - audit: the critics
//   - advisor: conversations with the model roles that may only read
//   - engine: the DBOS workflows and queues in which steps run
//   - node: serving a run from another machine
//   - recall: opens the memory that a board names
//
// # The path of one sprint
//
// The journal is the only state. Each step reads it, does one thing, and records an event, so a run that is resumed
// simply takes its next step. Start reading at [Scheduler.Run]:
//
//  1. Scheduler.Run (scheduler.go) opens the gates, and wires the real dependencies into a dispatcher.
//  2. dispatcher.run (dispatcher.go) runs the suite on the base commit, and calls dispatcher.schedule.
//  3. dispatcher.schedule asks [state.Run.Starts] which sprints can start, and starts a workflow of the engine for each.
//  4. The workflow calls dispatcher.step (step.go) again and again. Up to the merge, that passes each step to
//     [sprint.Loop.Step]; the comment of package sprint lists those steps.
//  5. When the sprint has converged, its workflow ends and frees its slot. A second workflow takes the last two steps.
//  6. dispatcher.merge (merge.go) merges the work with the tip, and runs the gates on the result. A conflict or a failure
//     sends the sprint back to its worker.
//  7. dispatcher.publish moves the integration branch in the user's repository. The sprint is then green.
//
// The final review is one more sprint, which needs all the others. A sprint that is about to halt first goes to
// dispatcher.helpStuckSprint (conductor_moves.go), which consults the manager and the conductor if the fleet has them.
//
// The dispatcher uses the interfaces in deps.go, so its tests run in process with the fakes of package sprinttest.
// Only a run that is shared between machines needs transport.go, cluster.go and node_steps.go.
package run
