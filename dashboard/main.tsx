import { render, type VNode } from 'preact';
import { session } from './session';
import { Shell } from './shell';
import { useStore } from './store';
import './styles/base.css';
import './styles/layout.css';
import './styles/controls.css';
import './styles/data.css';
import { SignIn } from './views/sign-in';

function App(): VNode {
  const tenantId = useStore(session)?.tenantId;
  return tenantId ? <Shell key={tenantId} tenantId={tenantId} /> : <SignIn />;
}

render(<App />, document.getElementById('app')!);
