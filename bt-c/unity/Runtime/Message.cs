using System;
using System.Collections.Concurrent;

namespace Bt
{
    /// <summary>What a message is about. Later releases may add kinds.</summary>
    public enum MessageKind
    {
        /// <summary>A problem in a file, found by a load or a reload.</summary>
        Diagnostic = 0,
        /// <summary>An error during a tick, such as an exception. The node that caused it fails.</summary>
        Fault = 1,
        /// <summary>A line that a node logged.</summary>
        Log = 2,
        /// <summary>Something that a restore or a reload could not keep.</summary>
        Change = 3,
    }

    /// <summary>How serious a message is.</summary>
    public enum MessageLevel
    {
        /// <summary>Information.</summary>
        Info = 0,
        /// <summary>A warning.</summary>
        Warning = 1,
        /// <summary>An error.</summary>
        Error = 2,
    }

    /// <summary>A diagnostic, a fault or a line for the game's log. Its strings are never null.</summary>
    public sealed class Message
    {
        internal unsafe Message(Native.bt_message* message, Manager manager)
        {
            Kind = (MessageKind)message->kind;
            Level = (MessageLevel)message->level;
            Text = Utf8.Decode(message->text);
            Summary = Utf8.Decode(message->summary);
            Code = Utf8.Decode(message->code);
            Help = Utf8.Decode(message->help);
            File = Utf8.Decode(message->file);
            Line = (int)message->line;
            Column = (int)message->column;
            Node = Utf8.Decode(message->node);
            // The library's text is one line, which would make a stack trace hard to read.
            if (Kind == MessageKind.Fault && Node != "" && Summary.Contains("\n"))
                Text = $"{Summary}\n(in {Node} at {File}:{Line}:{Column})";
            Entity = new Entity(message->entity);
            if (message->agent.manager != 0)
                Agent = new Agent(manager, message->agent.id);
        }

        internal Message(string fault)
        {
            Kind = MessageKind.Fault;
            Level = MessageLevel.Error;
            Text = Summary = fault;
            Code = Help = File = Node = "";
            Entity = Entity.None;
        }

        /// <summary>What it is about.</summary>
        public MessageKind Kind { get; }

        /// <summary>How serious it is.</summary>
        public MessageLevel Level { get; }

        /// <summary>The whole message, ready to print. A diagnostic has several lines.</summary>
        public string Text { get; }

        /// <summary>The message alone, without its place.</summary>
        public string Summary { get; }

        /// <summary>A diagnostic's code, such as "unknown-field", or "".</summary>
        public string Code { get; }

        /// <summary>Advice, or "".</summary>
        public string Help { get; }

        /// <summary>The file, or "".</summary>
        public string File { get; }

        /// <summary>The line in the file, counted from 1, or 0.</summary>
        public int Line { get; }

        /// <summary>The column in the file, counted in characters from 1, or 0.</summary>
        public int Column { get; }

        /// <summary>The path of the node in its tree, or "".</summary>
        public string Node { get; }

        /// <summary>The agent that it is about, if any.</summary>
        public Agent? Agent { get; }

        /// <summary>That agent's entity, or <see cref="Bt.Entity.None"/>.</summary>
        public Entity Entity { get; }

        /// <summary>Returns <see cref="Text"/>.</summary>
        public override string ToString() => Text;
    }

    // Messages wait here until the native call returns. A handler can then use the library, and
    // its exceptions have no native frames to cross.
    internal sealed class Inbox
    {
        readonly ConcurrentQueue<Message> messages = new ConcurrentQueue<Message>();

        public void Add(Message message) => messages.Enqueue(message);

        public void Deliver(Action<Message> handler)
        {
            while (messages.TryDequeue(out Message message))
            {
                if (handler != null)
                    handler(message);
                else
                    Console.Error.WriteLine("bt: " + message.Text);
            }
        }
    }
}
