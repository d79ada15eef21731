package engine

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/dbos-inc/dbos-transact-golang/dbos"
	"github.com/jackc/pgx/v5/pgxpool"

	"bob/internal/record/db"
)

// Each node has a queue of its own, under its name, since what it can serve depends on its fleet.

const dequeueEvery = 100 * time.Millisecond

func pool(url string) (*pgxpool.Pool, error) {
	config, err := db.PostgresConfig(url)
	if err != nil {
		return nil, err
	}
	return pgxpool.NewWithConfig(context.Background(), config)
}

// Listen runs the jobs that are put in a node's queue.
func Listen(url, node string, step Step) (*Engine, error) {
	conn, err := pool(url)
	if err != nil {
		return nil, err
	}
	var e *Engine
	// DBOS makes its tables without a lock, so nodes that start together would trip over each other.
	err = db.WithMigrationLock(context.Background(), conn.Config(), func() (err error) {
		e, err = open(dbos.Config{SystemDBPool: conn, ExecutorID: node}, step)
		return err
	})
	if err != nil {
		conn.Close()
		return nil, fmt.Errorf("open the queues: %w", err)
	}
	dbos.ListenQueues(e.dbos, node)
	_, err = dbos.RegisterQueue(e.dbos, node, dbos.WithQueueBasePollingInterval(dequeueEvery))
	if err == nil {
		err = dbos.Launch(e.dbos)
	}
	if err != nil {
		return nil, errors.Join(err, e.Stop())
	}
	return e, nil
}

// Queues is the other end of the nodes' queues. Their tables are made by the first node, so it connects at its first use.
type Queues struct {
	URL    string
	client dbos.Client
}

func (q *Queues) connect() error {
	if q.client != nil {
		return nil
	}
	db, err := pool(q.URL)
	if err != nil {
		return err
	}
	client, err := dbos.NewClient(context.Background(), dbos.ClientConfig{AppName: app, SystemDBPool: db, Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		db.Close()
		return err
	}
	q.client = client
	return nil
}

// Put gives a node a job.
func (q *Queues) Put(node string, job Workflow) error {
	if err := q.connect(); err != nil {
		return err
	}
	_, err := dbos.Enqueue[bool](q.client, node, workflow, job, dbos.WithEnqueueWorkflowID(node+"/"+job.id()), dbos.WithEnqueueApplicationVersion(version))
	return err
}

// Drop removes the queue of a node that has left, with its jobs' checkpoints.
func (q *Queues) Drop(node string) error {
	if err := q.connect(); err != nil {
		return err
	}
	jobs, err := dbos.ListWorkflows(q.client, dbos.WithFilterWorkflowIDPrefix(node+"/"), dbos.WithFilterLoadInput(false), dbos.WithFilterLoadOutput(false))
	var ids []string
	for _, job := range jobs {
		ids = append(ids, job.ID)
	}
	if len(ids) > 0 {
		err = dbos.DeleteWorkflows(q.client, ids)
	}
	return errors.Join(err, dbos.DeleteQueue(q.client, node))
}

// Close lets go of the database.
func (q *Queues) Close() error {
	if q.client == nil {
		return nil
	}
	return dbos.Shutdown(q.client, drainFor)
}
