import './styles/tokens.css';
import './styles/base.css';
import './ui';

import { render } from 'preact';
import { App } from './app/App';

render(<App />, document.body);
