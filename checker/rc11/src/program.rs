//! Programs: threads made of processes, each remembered as the tree of the steps that it has been seen to take.

use std::rc::Rc;

use crate::action::{Action, Byte, End, Location, Process, Scope, Transition, Value};
use crate::context::CallSite;

/// A process about to take a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct NodeId(u32);

pub(crate) struct Node {
    pub step: Transition,
    /// The number of steps before this one.
    pub depth: u32,
    /// The process's first node.
    pub root: NodeId,
    pub children: Vec<(Value, NodeId)>,
    process: usize,
    parent: Option<(NodeId, Value)>,
}

/// Runs each process once for each list of answers, however many programs hold it.
#[derive(Default)]
pub(crate) struct Forest<'p> {
    processes: Vec<Rc<dyn Process + 'p>>,
    nodes: Vec<Node>,
    /// The steps that enumerations have taken since someone last asked.
    pub steps: u64,
    /// The steps after which an enumeration gives up, if it is to do so early.
    pub fuel: Option<usize>,
}

impl<'p> Forest<'p> {
    pub fn plant(&mut self, process: Rc<dyn Process + 'p>) -> NodeId {
        let steps = process.run(&[]);
        self.processes.push(process);
        self.grow(self.processes.len() - 1, None, steps)
    }

    /// The node after a step that asks nothing.
    pub fn next(&self, node: NodeId) -> NodeId {
        self[node].children[0].1
    }

    /// The node after a question.
    pub fn answer(&mut self, node: NodeId, answer: &Value) -> NodeId {
        if let Some((_, child)) = self[node].children.iter().find(|(known, _)| known == answer) {
            return *child;
        }
        let mut answers = self.answers(node);
        answers.push(answer.clone());
        let process = self[node].process;
        let steps = self.processes[process].run(&answers).into_iter().skip(self[node].depth as usize + 1).collect();
        self.grow(process, Some((node, answer.clone())), steps)
    }

    /// The answers that lead to a node.
    fn answers(&self, node: NodeId) -> Vec<Value> {
        let questions = self.history(node, u32::MAX).filter(|(parent, _)| self[*parent].step.action.is_question());
        let mut answers: Vec<Value> = questions.map(|(_, answer)| answer.clone()).collect();
        answers.reverse();
        answers
    }

    /// The answers of the last `steps` steps before `node`, each with its question.
    pub fn history(&self, node: NodeId, steps: u32) -> impl Iterator<Item = &(NodeId, Value)> {
        std::iter::successors(self[node].parent.as_ref(), |(parent, _)| self[*parent].parent.as_ref())
            .take(steps as usize)
    }

    fn grow(&mut self, process: usize, mut parent: Option<(NodeId, Value)>, mut steps: Vec<Transition>) -> NodeId {
        if !steps.last().is_some_and(|last| last.action.is_question() || matches!(last.action, Action::End(_))) {
            steps.push(Transition { action: Action::End(End::Unknown), site: 0 });
        }
        let first = NodeId(self.nodes.len() as u32);
        for step in steps {
            let id = NodeId(self.nodes.len() as u32);
            let (depth, root) = parent.as_ref().map_or((0, id), |(at, _)| (self[*at].depth + 1, self[*at].root));
            if let Some((at, answer)) = &parent {
                self.nodes[at.0 as usize].children.push((answer.clone(), id));
            }
            self.nodes.push(Node { step, depth, root, children: Vec::new(), process, parent });
            parent = Some((id, Value::default()));
        }
        first
    }
}

impl std::ops::Index<NodeId> for Forest<'_> {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id.0 as usize]
    }
}

pub(crate) struct Program<'a> {
    pub threads: Vec<Thread>,
    /// What calls do. Any other call does nothing.
    pub callees: Vec<(CallSite, NodeId)>,
    pub initial: &'a dyn Fn(u64) -> Byte,
    /// Whether an address is in a local, which the context may touch only once it is shared.
    pub is_local: &'a dyn Fn(Location) -> bool,
    pub points_to: &'a dyn Fn(&Value, Location) -> bool,
    /// The process that owns the locals.
    pub function: Option<NodeId>,
    /// The smallest scope that holds two of the threads.
    pub distance: Scope,
}

#[derive(Clone, Default)]
pub(crate) struct Thread {
    /// Processes that run one after the other.
    pub parts: Vec<NodeId>,
    /// The call that starts the thread, unless it runs from the beginning.
    pub start: Option<CallSite>,
    /// The call that waits for it.
    pub join: Option<CallSite>,
}
