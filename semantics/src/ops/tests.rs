//! Tables worked out from the LangRef.
