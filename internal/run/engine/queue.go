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

const dequeueInterval = 100 * time.Millisecond

func openPostgres(url string) (*pgxpool.Pool, error) {
	config, err := db.PostgresConfig(url)
	if err != nil {
		return nil, err
	}
	return pgxpool.NewWithConfig(context.Background(), config)
}

// Listen returns an engine that runs the workflows in a node's queue. Each node has a queue of its own, under
// its name, because what a node can serve depends on its fleet.
func Listen(url, node string, step Step) (*Engine, error) {
	conn, err := openPostgres(url)
	if err != nil {
		return nil, err
	}
	var e *Engine
	// DBOS creates its tables without a lock, so nodes that start together would conflict.
	err = db.WithMigrationLock(context.Background(), conn.Config(), func() (err error) {
		e, err = open(dbos.Config{SystemDBPool: conn, ExecutorID: node}, step)
		return err
	})
	if err != nil {
		conn.Close()
		return nil, fmt.Errorf("open the queues: %w", err)
	}
	dbos.ListenQueues(e.dbos, node)
	_, err = dbos.RegisterQueue(e.dbos, node, dbos.WithQueueBasePollingInterval(dequeueInterval))
	if err == nil {
		err = dbos.Launch(e.dbos)
	}
	if err != nil {
		return nil, errors.Join(err, e.Stop())
	}
	return e, nil
}

// Queues sends workflows to the nodes' queues. It connects at its first use, because the first node creates
// the tables.
type Queues struct {
	URL    string
	client dbos.Client
}

func (q *Queues) connect() error {
	if q.client != nil {
		return nil
	}
	conn, err := openPostgres(q.URL)
	if err != nil {
		return err
	}
	config := dbos.ClientConfig{AppName: appName, SystemDBPool: conn, Logger: slog.New(slog.DiscardHandler)}
	client, err := dbos.NewClient(context.Background(), config)
	if err != nil {
		conn.Close()
		return err
	}
	q.client = client
	return nil
}

// Enqueue adds a workflow to a node's queue.
func (q *Queues) Enqueue(node string, w Workflow) error {
	if err := q.connect(); err != nil {
		return err
	}
	_, err := dbos.Enqueue[bool](q.client, node, workflowName, w,
		dbos.WithEnqueueWorkflowID(node+"/"+w.id()), dbos.WithEnqueueApplicationVersion(appVersion))
	return err
}

// Drop removes the queue of a node that has left, with the checkpoints of its workflows.
func (q *Queues) Drop(node string) error {
	if err := q.connect(); err != nil {
		return err
	}
	workflows, err := dbos.ListWorkflows(q.client, dbos.WithFilterWorkflowIDPrefix(node+"/"),
		dbos.WithFilterLoadInput(false), dbos.WithFilterLoadOutput(false))
	var ids []string
	for _, w := range workflows {
		ids = append(ids, w.ID)
	}
	if len(ids) > 0 {
		err = dbos.DeleteWorkflows(q.client, ids)
	}
	return errors.Join(err, dbos.DeleteQueue(q.client, node))
}

// Close closes the connection to the database, if there is one.
func (q *Queues) Close() error {
	if q.client == nil {
		return nil
	}
	return dbos.Shutdown(q.client, shutdownTimeout)
}
